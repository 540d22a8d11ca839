#include "runtime/definition/expressions.hpp"

#include "runtime/base/text.hpp"
#include "runtime/definition/resource.hpp"
#include "runtime/definition/source_text.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <array>

namespace reeve::reading {
namespace {

constexpr std::array<std::string_view, 7> roots{"stimulus", "trigger", "run",    "steps",
                                                "item",     "index",   "secrets"};
constexpr std::array<std::string_view, 5> step_fields{"output", "status", "error", "approval",
                                                      "errors"};
constexpr std::array<std::string_view, 2> run_fields{"id", "url"};
constexpr std::array<std::string_view, 5> trigger_fields{"type", "time", "event", "delivery_id",
                                                         "headers"};

bool has_hole(std::string_view text) {
  return text.find("{{") != std::string_view::npos;
}

const std::string header_path =
    R"((trigger(?:\.headers|\[["']headers["']\])(?:\.[\w-]+|\[\s*["'][^"']*["']\s*\])))";

/// Puts what the pattern's group matches in lower case, in the resolved form too.
void lower_matches(const field& source, const RE2& pattern) {
  if (!source || !is_text(source.value()))
    return;
  auto& text = source.value().get_string();
  re2::StringPiece rest{text.data(), text.size()};
  for (re2::StringPiece found; RE2::FindAndConsume(&rest, pattern, &found);)
    if (!found.empty())
      std::ranges::copy(to_lower({found.data(), found.size()}),
                        text.begin() + (found.data() - text.data()));
}

/// Why the segment at `position` is none of `fields`; empty if it is one, or the path ends before.
std::string field_fault(const path& wanted, std::size_t position, words fields) {
  if (wanted.segments.size() <= position || contains(fields, wanted.name_at(position)))
    return {};
  return fmt::format("{} names no known field; {}", quote(wanted.to_string()),
                     suggest(wanted.name_at(position), fields));
}

std::string unknown_step_fault(std::string_view id, const step_standings& steps) {
  std::vector<std::string_view> visible;
  for (const auto& [other, standing] : steps)
    if (standing == step_standing::finished)
      visible.emplace_back(other);
  return fmt::format("there is no step {}; {}", quote(id),
                     visible.empty() ? "no step comes before this one" : suggest(id, visible));
}

std::string step_fault(const path& wanted, const step_standings& steps) {
  const auto id = wanted.name_at(1);
  if (id.empty())
    return "name one step, as in `steps.ID.output`";
  const auto found = steps.find(id);
  if (found == steps.end())
    return unknown_step_fault(id, steps);
  switch (found->second) {
  case step_standing::later:
    return fmt::format("the step {} comes later; only earlier steps can be used", quote(id));
  case step_standing::open:
    return fmt::format("the step {} has not finished here; only earlier steps can be used",
                       quote(id));
  case step_standing::inside_finished_each:
    return fmt::format("the step {} is inside an `each`; use the output of that `each` instead",
                       quote(id));
  case step_standing::finished:
    break;
  }
  return field_fault(wanted, 2, step_fields);
}

std::string root_fault(std::string_view root, const visibility& sees) {
  if (sees.steps != nullptr && sees.steps->contains(root))
    return fmt::format("unknown name {}; did you mean `steps.{}`?", quote(root), root);
  if (closest_word(shorten(root, 80), roots))
    return fmt::format("unknown name {}; {}", quote(root), suggest(root, roots));
  return fmt::format("unknown name {}; a path starts with stimulus, trigger, run or steps, so for "
                     "the trigger's data write {}",
                     quote(root), quote(fmt::format("stimulus.{}", root)));
}

std::string path_fault(const path& wanted, const visibility& sees) {
  const auto root = wanted.name_at(0);
  if (sees.only_secrets)
    return "a template in a connector can name only a secret, as in {{ secrets.NAME }}";
  if (!contains(roots, root))
    return root_fault(root, sees);
  if (root == "stimulus" || root == "trigger")
    return {};
  if (root == "secrets")
    return "a secret can be used only in a credential field, in `shell.env`, or in the url, "
           "headers, query or body of an `http` step";
  if (sees.steps == nullptr)
    return fmt::format("`{}` does not exist yet here; use `stimulus` or `trigger`", root);
  if (root == "run")
    return field_fault(wanted, 1, run_fields);
  if (root == "steps")
    return step_fault(wanted, *sees.steps);
  return sees.in_each ? "" : fmt::format("`{}` exists only in the steps of an `each`", root);
}

void check_path(const field& source, const path& wanted, const visibility& sees) {
  if (auto message = path_fault(wanted, sees); !message.empty())
    source.refuse(std::move(message));
  if (wanted.name_at(0) != "trigger")
    return;
  if (auto message = field_fault(wanted, 1, trigger_fields); !message.empty())
    source.warn(std::move(message));
}

void check_secret(const field& source, const text_template::hole& hole, const visibility& sees) {
  const auto name = hole.source.name_at(1);
  if (sees.secrets == secret_use::needs_literal_host)
    source.refuse("a secret can be sent only to a host that is written out; put the scheme, host "
                  "and a `/` before the URL's first template");
  else if (hole.has_filters)
    source.refuse("a secret takes no filter");
  else if (hole.source.segments.size() != 2 || name.empty())
    source.refuse("name one secret, as in {{ secrets.NAME }}");
  else if (!check_name(source, secret_kind, name))
    return;
  else if (sees.only_secrets)
    source.refer_to(reference::kind::secret, name);
  else
    source.refer_to_secret_by_step(name);
}

/// Checks each template inside a value at its own path. Gives whether all of them parse.
bool check_nested(const field& top, json::value& value, std::string& place,
                  const visibility& sees) {
  const auto outer = place.size();
  bool parses = true;
  if (is_text(value) && has_hole(value.get_string())) {
    parses = read_text_template(top.at(place, &value), sees).has_value();
  } else if (auto* elements = value.if_array()) {
    for (std::size_t index = 0; index < elements->size(); ++index) {
      append_index(place, index);
      parses = check_nested(top, (*elements)[index], place, sees) && parses;
      place.resize(outer);
    }
  } else if (auto* members = value.if_object()) {
    for (auto& entry : *members) {
      append_key(place, entry.key());
      if (has_hole(entry.key()))
        top.at(place, nullptr).warn("a template in a key is not filled in; only values are");
      parses = check_nested(top, entry.value(), place, sees) && parses;
      place.resize(outer);
    }
  }
  return parses;
}

} // namespace

void lower_header_names(const field& source) {
  static const RE2 in_hole{R"(\{\{\s*)" + header_path};
  lower_matches(source, in_hole);
}

void check_holes(const field& source, const text_template& parsed, const visibility& sees) {
  for (const auto& hole : parsed.holes()) {
    if (hole.source.name_at(0) == "secrets" && sees.secrets != secret_use::refused)
      check_secret(source, hole, sees);
    else
      check_path(source, hole.source, sees);
  }
}

std::optional<text_template> read_text_template(const field& source, const visibility& sees) {
  if (source && is_number(source.value())) {
    source.take_as_written();
    source.value() = to_display(source.value());
  }
  lower_header_names(source);
  const auto text = source.filled_text();
  return text ? parse_template(source, *text, sees) : std::nullopt;
}

value_template read_value_template(const field& source, const visibility& sees) {
  source.refuse_codes();
  auto place = source.path();
  if (!source || !check_nested(source, source.value(), place, sees))
    return {};
  return source.accept(value_template::parse(source.value())).value_or(value_template{});
}

std::optional<std::string> read_scalar_text(const field& source) {
  if (source.value().is_structured()) {
    source.refuse_type("text, a number, or true or false");
    return std::nullopt;
  }
  source.take_as_written();
  return to_display(source.value());
}

std::optional<text_template> parse_template(const field& source, std::string_view text,
                                            const visibility& sees) {
  auto parsed = source.accept(text_template::parse(text));
  if (parsed)
    check_holes(source, *parsed, sees);
  return parsed;
}

std::optional<filter> read_filter(const field& source) {
  if (source && !is_text(source.value())) {
    source.refuse_type("a test such as `stimulus.total > 0`");
    return std::nullopt;
  }
  const auto text = source.filled_text();
  if (!text)
    return std::nullopt;
  auto parsed = filter::parse(*text);
  if (!parsed && parsed.error().message.find("no closing quote") != std::string::npos)
    parsed = fault{parsed.error().message +
                   "; if ` #` follows, YAML took it for a comment: put the whole test in quotes"};
  if (!has_hole(*text))
    return source.accept(std::move(parsed));
  if (!parsed) {
    source.refuse("a test is not a template; write it without {{ }}, as in `stimulus.total > 0`");
    return std::nullopt;
  }
  source.warn("{{ }} is not filled in inside a test; it is compared as it is written");
  return *std::move(parsed);
}

std::optional<filter> read_condition(const field& source, const visibility& sees) {
  static const RE2 outside_quotes{R"("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?:^|[\s(]))" +
                                  header_path};
  lower_matches(source, outside_quotes);
  auto parsed = read_filter(source);
  if (parsed)
    for (const auto& wanted : parsed->paths())
      check_path(source, wanted, sees);
  return parsed;
}

std::optional<filter> read_payload_filter(const field& source) {
  auto parsed = read_filter(source);
  if (parsed)
    for (auto& message : parsed->payload_warnings())
      source.warn(std::move(message));
  return parsed;
}

std::optional<path> read_path(const field& source) {
  const auto text = source.filled_text();
  if (text && has_hole(*text)) {
    source.refuse("this is a path, not a template; write it without {{ }}, as in `data.id`");
    return std::nullopt;
  }
  return text ? source.accept(path::parse(*text)) : std::nullopt;
}

} // namespace reeve::reading
