#include "runtime/definition/expressions.hpp"

#include "runtime/base/text.hpp"
#include "runtime/definition/paths.hpp"
#include "runtime/definition/resource.hpp"
#include "runtime/definition/scripts.hpp"
#include "runtime/definition/source_text.hpp"
#include "runtime/expression/literals.hpp"
#include "runtime/expression/script_scan.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

namespace reeve::reading {
namespace {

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

/// A test against a status that does not exist would never change its outcome.
void check_status_names(const field& source, const filter& tests, const path& subject) {
  const auto size = subject.segments.size();
  const bool is_of_approval = size == 4 && subject.name_at(2) == "approval";
  if (source.is_stored() || subject.name_at(0) != "steps" || (size != 3 && !is_of_approval) ||
      subject.name_at(size - 1) != "status")
    return;
  const auto known = split(is_of_approval ? "approved rejected expired cancelled"
                                          : "succeeded failed skipped cancelled",
                           ' ');
  for (const auto& name : texts_compared_with(tests, subject.to_string()))
    if (std::ranges::count(known, name) == 0)
      source.refuse(fmt::format("`{}` is never \"{}\"; it is one of {}", subject.to_string(), name,
                                fmt::join(known, ", ")));
}

} // namespace

void lower_header_names(const field& source) {
  static const RE2 in_hole{R"(\{\{\s*)" + header_path};
  lower_matches(source, in_hole);
}

void check_holes(const field& source, const text_template& parsed, const visibility& sees) {
  for (const auto& hole : parsed.holes()) {
    const auto root = hole.source.name_at(0);
    if (root == "secrets" && sees.secrets != secret_use::refused)
      check_secret(source, hole, sees);
    else if (!hole.is_expression)
      check_path(source, hole.source, sees);
    if (!hole.has_default)
      refer_to_variable(source, hole.source);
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
  const auto known = sees.scripts != nullptr ? sees.scripts->uses.size() : 0;
  if (!source || !check_nested(source, source.value(), place, sees))
    return {};
  // That check has read the expressions, in the order in which they come again here.
  const auto take_again = [&sees, next = known](std::string_view /*text*/) mutable {
    return sees.scripts != nullptr ? sees.scripts->path_of(sees.scripts->uses.at(next++)) : path{};
  };
  return source.accept(value_template::parse(source.value(), take_again))
      .value_or(value_template{});
}

void refuse_bare_path(const field& key) {
  static const RE2 bare{R"(\s*(stimulus|trigger|steps|item|vars)[.\[][^{}]*)"};
  if (key && !key.is_stored() && is_text(key.value()) &&
      RE2::FullMatch(to_display(key.value()), bare))
    key.refuse(
        fmt::format("this is plain text, so every run would share it; write \"{{{{ {} }}}}\"",
                    trim(key.value().get_string())));
}

value_template read_key_template(const field& source, const visibility& sees, key_use use) {
  if (source && is_number(source.value()))
    source.take_as_written();
  const auto text =
      source && is_number(source.value()) ? to_display(source.value()) : source.filled_text();
  if (!text)
    return {};
  if (use == key_use::must_vary && !has_hole(*text))
    source.refuse("this would be the same every time; make it a template that tells one from "
                  "another, such as \"{{ item.id }}:{{ stimulus.month }}\"");
  else
    refuse_bare_path(source);
  return read_value_template(source, sees);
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
  auto parsed = source.accept(text_template::parse(text, taker_of_expressions(source, sees)));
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
    source.refuse(
        text->find("{{=") != std::string::npos
            ? "JavaScript can be the whole of a step's `if` or `until`, as in "
              "\"{{= stimulus.total > 0 }}\", but no part of any other test"
            : "a test is not a template; write it without {{ }}, as in `stimulus.total > 0`");
    return std::nullopt;
  }
  source.warn("{{ }} is not filled in inside a test; it is compared as it is written");
  return *std::move(parsed);
}

std::optional<condition> read_condition(const field& source, visibility sees, std::string name) {
  if (const auto text = source && is_text(source.value()) ? trim(source.value().get_string()) : "";
      text.starts_with("{{=") && length_of_expression(text.substr(3)) == text.size() - 5) {
    condition made{.expression = {std::move(name)}};
    sees.scripts = &made.expression;
    return parse_template(source, text, sees) ? std::optional{std::move(made)} : std::nullopt;
  }
  static const RE2 outside_quotes{R"("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?:^|[\s(]))" +
                                  header_path};
  lower_matches(source, outside_quotes);
  auto parsed = read_filter(source);
  if (!parsed)
    return std::nullopt;
  for (const auto& wanted : parsed->paths()) {
    check_path(source, wanted, sees);
    refer_to_variable(source, wanted);
    check_status_names(source, *parsed, wanted);
  }
  return condition{std::move(parsed)};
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
