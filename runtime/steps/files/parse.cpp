#include "runtime/steps/files/parse.hpp"

#include "runtime/base/file_value.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/documents/text_decoding.hpp"
#include "runtime/formats/json_stream.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/run/approvals.hpp"
#include "runtime/run/document_jobs.hpp"
#include "runtime/run/rendering.hpp"
#include "runtime/run/run_files.hpp"
#include "runtime/run/runnable_step.hpp"
#include "runtime/run/scripts.hpp"
#include "runtime/run/step_endings.hpp"
#include "runtime/steps/files/parse_rules.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

namespace reeve {
namespace {

/// What `from` gave.
struct parse_source {
  guarded_value given;
  std::optional<stored_file> file;
  bool is_hidden = false;
};

/// A body that is text and no JSON arrives as `{text}`.
const json::value* text_within(const json::value& given) {
  const auto* text =
      given.is_object() && given.get_object().size() == 1 ? member(given, "text") : &given;
  return text != nullptr && is_text(*text) ? text : nullptr;
}

/// Names the format of a file that is no text, if its first bytes tell.
std::string_view advice_for_binary(std::string_view bytes) {
  if (bytes.starts_with("PK\3\4"))
    return "it is a ZIP archive and no text; for a workbook, use `as: xlsx`";
  if (bytes.starts_with("%PDF-"))
    return "it is a PDF; use `as: pdf`";
  if (bytes.starts_with("\xD0\xCF\x11\xE0"))
    return "it is an old Office file and no text; save it as .xlsx or .csv";
  if (bytes.starts_with("\x1F\x8B"))
    return "it is compressed with gzip; a `shell` step can unpack it";
  return {};
}

/// Whether bytes with letters in UTF-8 have been read as something else.
bool is_garbled(std::string_view bytes, std::string_view text) {
  return is_valid_utf8(bytes) && count_characters(bytes) < bytes.size() &&
         without_byte_order_mark(bytes) != without_byte_order_mark(text);
}

/// Models often put their whole answer in a Markdown code block.
std::string without_code_fence(std::string text) {
  const auto whole = trim(text);
  const auto start = whole.find('\n');
  if (!whole.starts_with("```") || !whole.ends_with("\n```") ||
      whole.find("\n```") != whole.size() - 4)
    return text;
  return std::string{whole.substr(start + 1, whole.size() - 4 - start)};
}

struct parse_step final : runnable_step {
  value_template from;
  parse_rules rules;

  [[nodiscard]] bool needs_worker() const {
    using enum parse_format;
    return rules.format != json && rules.format != ndjson && rules.format != base64 &&
           rules.format != text;
  }

  [[nodiscard]] step_traits traits() const override { return {.is_instant = !needs_worker()}; }

  void begin(const active_step& step) const override {
    auto source = find_source(step);
    if (!succeeded(step, source))
      return;
    if (const auto results = take_document_results(step))
      return finish_job(step, *source, *results);
    if (!is_cleared(step, "parse", [&] { return json::object{{"as", rules.format_name()}}; }))
      return;
    // A reply or a body that is JSON has been parsed on its way in.
    if (!source->file && !is_text(source->given.value) && is_parsed_already(source->given.value))
      return finish_step_guarded(step, source->given);
    if (auto bytes = read_source(step, *source))
      parse(step, *source, *std::move(bytes));
  }

  [[nodiscard]] bool is_parsed_already(const json::value& given) const {
    // A body that is JSON never arrives as `{text}`, so such a value was that JSON itself.
    const auto* text = text_within(given);
    return (rules.format == parse_format::json &&
            (text == nullptr || (given.is_object() && parse_json(text->get_string())))) ||
           (rules.format == parse_format::ndjson && given.is_array());
  }

  [[nodiscard]] result<parse_source> find_source(const active_step& step) const {
    auto given = render_guarded(step.data(), from);
    if (!given)
      return given.error();
    parse_source source{*std::move(given)};
    const auto& value = source.given.value;
    source.is_hidden = source.given.masked.has_value() || is_sensitive(step);
    if (is_file(value)) {
      auto file = find_file(step.run, value, "`from`");
      if (!file)
        return file.error();
      source.is_hidden |= file->contents.is_sealed;
      source.file = *std::move(file);
    } else if (text_within(value) == nullptr) {
      const bool holds_files = !files_in(value).empty();
      if (holds_files || value.is_null() || !is_parsed_already(value))
        return fault{fmt::format("`from` must be a file or text, but it is {}{}",
                                 describe_type(value),
                                 holds_files ? "; name one of the files in it" : "")};
    }
    return source;
  }

  [[nodiscard]] std::string subject(const parse_source& source) const {
    return fmt::format("{} cannot be read as `{}`",
                       !source.file       ? "the text"
                       : source.is_hidden ? "the file"
                                          : reading::quote(source.file->filename),
                       rules.format_name());
  }

  void fail(const active_step& step, const parse_source& source, std::string_view why,
            error_cause cause = error_cause::step_error) const {
    step_failed(step, cause, fmt::format("{}: {}", subject(source), why));
  }

  /// The bytes, in UTF-8 if the format is one of text. None if the step has failed.
  [[nodiscard]] std::optional<std::string> read_source(const active_step& step,
                                                       const parse_source& source) const {
    const bool is_base64 = rules.format == parse_format::base64;
    const bool takes_bytes = rules.takes_bytes();
    if (!source.file) {
      const std::string_view text = text_within(source.given.value)->get_string();
      static const RE2 read_twice{R"([ÂÃ][\x{80}-\x{BF}])"};
      if (!rules.encoding.empty() && RE2::PartialMatch({text.data(), text.size()}, read_twice)) {
        fail(step, source,
             "it is garbled text, which `encoding` can no longer mend; fetch it with `response: "
             "file`");
        return std::nullopt;
      }
      return std::string{takes_bytes ? text : without_byte_order_mark(text)};
    }
    const auto most = is_base64 ? limits::base64_file_bytes : limits::body_bytes;
    if (source.file->contents.size > most) {
      fail(step, source,
           fmt::format("it is larger than the limit of {} MB; a `shell` step can take larger files",
                       most / limits::megabyte),
           error_cause::resource_limit);
      return std::nullopt;
    }
    auto bytes = files_of(step.run.ctx).read(source.file->contents);
    if (takes_bytes)
      return bytes;
    spend_work(2 * bytes.size());
    expect_memory(3 * bytes.size());
    auto text = documents::decode_text(bytes, source.file->content_type, rules.encoding,
                                       rules.format == parse_format::html);
    if (text && !rules.encoding.empty() && is_garbled(bytes, *text))
      text = fault{fmt::format(
          "it is UTF-8, which `encoding: {}` would garble; leave `encoding` out", rules.encoding)};
    if (text)
      return *std::move(text);
    const auto advice = advice_for_binary(bytes);
    fail(step, source, advice.empty() ? text.error().message : advice);
    return std::nullopt;
  }

  /// The source as people see it, if it is text of which only parts are hidden.
  [[nodiscard]] std::optional<std::string> masked_text(const parse_source& source) const {
    const auto& masked = source.given.masked;
    const auto* text =
        masked && !source.file && !rules.takes_bytes() ? text_within(*masked) : nullptr;
    if (text == nullptr || *text == json::value(hidden_credential))
      return std::nullopt;
    return unwrapped(std::string{without_byte_order_mark(text->get_string())});
  }

  [[nodiscard]] std::string unwrapped(std::string text) const {
    return rules.takes_bytes() || rules.format == parse_format::text
               ? std::move(text)
               : without_code_fence(std::move(text));
  }

  void parse(const active_step& step, parse_source& source, std::string bytes) const {
    bytes = unwrapped(std::move(bytes));
    if (needs_worker())
      return send(step, source, std::move(bytes));
    if (rules.format == parse_format::base64)
      source.is_hidden = source.is_hidden || holds_hidden_values(step.run, bytes);
    auto value = parse_here(bytes);
    if (!value)
      return fail(step, source, source.is_hidden ? why_cause_is_hidden : value.error().message);
    std::optional<json::value> shown;
    if (const auto masked = masked_text(source))
      if (auto read = parse_here(*masked))
        shown = *std::move(read);
    finish(step, source, *std::move(value), std::move(shown));
  }

  [[nodiscard]] result<json::value> parse_here(std::string_view bytes) const {
    if (rules.format == parse_format::text)
      return json::value(bytes);
    if (rules.format == parse_format::base64)
      return json::value(to_base64(bytes));
    return rules.format == parse_format::json ? parse_json(bytes) : parse_lines(bytes);
  }

  static result<json::value> parse_lines(std::string_view text) {
    auto values = parse_json_lines(text);
    if (values && values->size() == 1 && values->front().is_array() &&
        std::ranges::any_of(values->front().get_array(), &json::value::is_object))
      return fault{"it is one JSON list; use `as: json`"};
    return values ? result<json::value>{json::value(*std::move(values))} : values.error();
  }

  void send(const active_step& step, const parse_source& source, std::string bytes) const {
    auto order = rules.order;
    if (rules.sheet) {
      auto sheet = render_guarded(step.data(), *rules.sheet);
      if (!succeeded(step, sheet))
        return;
      if (!is_text(sheet->value) && !is_integer(sheet->value))
        return fail(step, source, "`sheet` must be a sheet's name or number");
      order["sheet"] = std::move(sheet->value);
    }
    send_document_job(step, order, std::move(bytes), masked_text(source));
  }

  void finish_job(const active_step& step, const parse_source& source,
                  const std::vector<script_result>& results) const {
    if (results.front().ended != script_result::ending::value)
      return fail_document_job(step, subject(source), results.front(), source.is_hidden);
    std::optional<json::value> shown;
    if (results.size() > 1 && results.back().ended == script_result::ending::value)
      shown = stored_json(results.back().json);
    finish(step, source, stored_json(results.front().json), std::move(shown));
  }

  /// `shown` is what the masked text gave. Without it, all that a hidden source gives is hidden.
  static void finish(const active_step& step, const parse_source& source, json::value value,
                     std::optional<json::value> shown) {
    guarded_value output{std::move(value), std::move(shown)};
    if (output.masked)
      keep_what_is_true(output.value, *output.masked);
    else if (source.is_hidden)
      output.masked = hidden_credential;
    step.run.secrets.guard(output);
    finish_step_guarded(step, output);
  }
};

step_kind_ptr read_parse(const reading::field& source, const reading::step_position& at) {
  reading::object_reader keys{source};
  auto made = std::make_shared<parse_step>();
  const auto from = keys.require("from");
  refuse_bare_source(from);
  made->from = read_value_template(from, at.sees());
  made->rules = read_parse_rules(keys, at.sees());
  finish_kind(keys);
  return made;
}

} // namespace

const step_reader parse_reader{.key = "parse", .read = read_parse};

step_kind_ptr read_parse_of(value_template from, const reading::field& how,
                            const reading::visibility& sees) {
  auto made = std::make_shared<parse_step>();
  made->from = std::move(from);
  if (!how.value().is_object()) {
    made->rules = read_parse_format(how);
    return made;
  }
  reading::object_reader keys{how};
  made->rules = read_parse_rules(keys, sees);
  keys.finish();
  return made;
}

} // namespace reeve
