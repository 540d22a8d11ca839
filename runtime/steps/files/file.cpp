#include "runtime/steps/files/file.hpp"

#include "runtime/base/file_value.hpp"
#include "runtime/documents/data_url.hpp"
#include "runtime/formats/file_names.hpp"
#include "runtime/run/approvals.hpp"
#include "runtime/run/document_jobs.hpp"
#include "runtime/run/rendering.hpp"
#include "runtime/run/run_files.hpp"
#include "runtime/run/runnable_step.hpp"
#include "runtime/run/step_endings.hpp"
#include "runtime/steps/files/parse_rules.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <array>

namespace reeve {
namespace {

enum class file_format : std::uint8_t { csv, xlsx, html, json, text, base64 };
constexpr auto file_format_names =
    std::to_array<std::string_view>({"csv", "xlsx", "html", "json", "text", "base64"});

bool has_control_character(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; });
}

/// The step's templates, rendered.
struct file_parts {
  guarded_value from;
  json::object order;
  std::string filename;
  std::string content_type; ///< Empty if it is not set.
  bool is_hidden = false;
};

struct file_step final : runnable_step {
  file_format format = file_format::text;
  value_template from;
  /// `filename`, and those of `content_type`, `columns` and `sheet` that are set.
  std::vector<std::pair<std::string_view, value_template>> templates;
  json::object order; ///< For `send_document_job`.

  [[nodiscard]] bool needs_worker() const { return format <= file_format::html; }
  [[nodiscard]] std::string_view format_name() const {
    return file_format_names.at(static_cast<std::size_t>(format));
  }
  [[nodiscard]] std::string subject() const {
    return fmt::format("the file cannot be made as `{}`", format_name());
  }
  [[nodiscard]] step_traits traits() const override { return {.is_instant = !needs_worker()}; }

  void begin(const active_step& step) const override {
    auto parts = render_parts(step);
    if (!succeeded(step, parts))
      return;
    if (const auto results = take_document_results(step)) {
      const auto& made = results->front();
      if (made.ended == script_result::ending::value)
        return finish(step, *parts, made.json);
      return fail_document_job(step, subject(), made, parts->is_hidden);
    }
    const auto show = [&] {
      const auto hidden = json::value(hidden_credential);
      return json::object{{"as", format_name()},
                          {"filename", parts->is_hidden ? hidden : json::value(parts->filename)},
                          {"value", is_sensitive(step) ? hidden : copy_of(parts->from.shown())}};
    };
    if (is_cleared(step, "file", show))
      make(step, *parts);
  }

  [[nodiscard]] result<file_parts> render_parts(const active_step& step) const {
    static const RE2 media{R"([\w.+-]+/[\w.+-]+(\s*;[ -~]*)?)"};
    constexpr std::size_t longest_name = 255;
    auto given = render_guarded(step.data(), from);
    if (!given)
      return given.error();
    file_parts parts{*std::move(given), order};
    parts.is_hidden = parts.from.masked.has_value() || is_sensitive(step);
    for (const auto& [key, source] : templates) {
      auto value = render_guarded(step.data(), source);
      if (!value)
        return value.error();
      parts.is_hidden |= value->masked.has_value();
      if (key != "columns" && !is_text(value->value) && !is_number(value->value))
        return fault{
            fmt::format("`{}` must be text, but it is {}", key, describe_type(value->value))};
      if (key == "filename")
        parts.filename = to_display(value->value);
      else if (key == "content_type")
        parts.content_type = to_display(value->value);
      else
        parts.order[key] = std::move(value->value);
    }
    if (trim(parts.filename).empty() || parts.filename.size() > longest_name ||
        has_control_character(parts.filename))
      return fault{fmt::format("`filename` must be one line of 1 to {} bytes", longest_name)};
    if (!parts.content_type.empty() && !RE2::FullMatch(parts.content_type, media))
      return fault{"`content_type` must be such as `image/png`"};
    return parts;
  }

  void make(const active_step& step, file_parts& parts) const {
    const auto& value = parts.from.value;
    const auto fail = [&](std::string_view why) {
      step_failed(step, error_cause::step_error, fmt::format("{}: {}", subject(), why));
    };
    if (format == file_format::json)
      return finish(step, parts, to_pretty_json(value) + '\n');
    if (!files_in(value).empty())
      return fail("`from` has a file in it, which cannot become text; `parse` reads one");
    if (format == file_format::csv || format == file_format::xlsx)
      return send_document_job(step, parts.order, to_json(value));
    if (!is_text(value) && !(format == file_format::text && is_number(value)))
      return fail(fmt::format("`from` must be text, but it is {}", describe_type(value)));
    if (format == file_format::html)
      return send_document_job(step, parts.order, to_display(value));
    if (format == file_format::text)
      return finish(step, parts, to_display(value));
    const auto decoded = documents::decode_base64_or_data_url(value.get_string());
    if (!decoded)
      return fail(decoded.error().message);
    if (parts.content_type.empty())
      parts.content_type = decoded->content_type;
    parts.is_hidden = parts.is_hidden || holds_hidden_values(step.run, decoded->bytes);
    finish(step, parts, decoded->bytes);
  }

  [[nodiscard]] std::string usual_type(std::string_view filename) const {
    auto by_name = content_type_for(filename);
    if (format == file_format::base64)
      return by_name;
    if (format == file_format::text && by_name == unknown_content_type)
      by_name = "text/plain";
    const bool goes_by_name = format == file_format::text ||
                              (format == file_format::csv && by_name.starts_with("text/tab"));
    const auto type = goes_by_name ? by_name : content_type_for(fmt::format(".{}", format_name()));
    return type.starts_with("text/") ? type + "; charset=utf-8" : type;
  }

  void finish(const active_step& step, const file_parts& parts, std::string_view bytes) const {
    auto type = parts.content_type.empty() ? usual_type(parts.filename) : parts.content_type;
    guarded_value output{make_file(step, parts.filename, std::move(type), bytes, parts.is_hidden)};
    if (parts.is_hidden)
      output.masked = hidden_credential;
    finish_step_guarded(step, output);
  }
};

step_kind_ptr read_file_step(const reading::field& source, const reading::step_position& at) {
  reading::object_reader keys{source};
  auto made = std::make_shared<file_step>();
  const auto add_template = [&](std::string_view key, const reading::field& given) {
    if (given)
      made->templates.emplace_back(key, read_value_template(given, at.sees()));
  };
  add_template("filename", keys.require("filename"));
  const auto from = keys.require("from");
  refuse_bare_source(from);
  made->from = read_value_template(from, at.sees());
  const auto chosen = keys.require("as").choice(file_format_names);
  made->format = chosen ? static_cast<file_format>(*chosen) : file_format::text;
  made->order["write"] = made->format_name();
  const auto key_for = [&](std::string_view key, std::initializer_list<std::string_view> formats) {
    auto given = keys.get(key);
    if (given && chosen && !reading::contains(formats, made->format_name()))
      given.refuse(fmt::format("`{}` has no meaning for `{}`; it is for {}", key,
                               made->format_name(), reading::join(formats)));
    return given;
  };
  add_template("content_type", keys.get("content_type"));
  add_template("columns", key_for("columns", {"csv", "xlsx"}));
  add_template("sheet", key_for("sheet", {"xlsx"}));
  if (const auto delimiter = read_delimiter(key_for("delimiter", {"csv"})))
    made->order["delimiter"] = *delimiter;
  constexpr std::array<std::string_view, 2> marks{".", ","};
  if (const auto mark = key_for("decimal", {"csv"}).choice(marks))
    made->order["decimal"] = marks.at(*mark);
  if (key_for("bom", {"csv"}).flag() == true)
    made->order["bom"] = true;
  finish_kind(keys);
  return made;
}

} // namespace

const step_reader file_reader{.key = "file", .read = read_file_step};

} // namespace reeve
