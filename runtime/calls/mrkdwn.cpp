#include "runtime/calls/mrkdwn.hpp"

#include <re2/re2.h>

#include <algorithm>

namespace reeve {
namespace {

/// In a block, Slack takes a plain `@here` or `@group` for a mention unless it is `verbatim`.
bool has_plain_mention(std::string_view text) {
  static const RE2 mention{R"((?:^|[^\w<])@(?:[a-z]|(?i:here|channel|everyone)))"};
  return RE2::PartialMatch(text, mention);
}

/// Escapes all data, wherever it goes.
struct data_escaper {
  bool met_mention = false;

  std::string escape(std::string_view text) {
    auto escaped = with_entities(text);
    met_mention = met_mention || has_plain_mention(escaped);
    return escaped;
  }

  // NOLINTNEXTLINE(misc-no-recursion): as deep as the value nests.
  void escape_within(json::value& value) {
    if (auto* items = value.if_array())
      for (auto& item : *items)
        escape_within(item);
    else if (auto* members = value.if_object())
      for (auto& entry : *members)
        escape_within(entry.value());
    else if (is_text(value))
      value = escape(value.get_string());
  }

  result<json::value> operator()(const filled_hole& hole) {
    auto value = *hole.value;
    if (hole.last_filter == "raw" || !(is_text(value) || value.is_structured()))
      return value;
    if (value.is_structured() && hole.is_first && hole.is_last && hole.text_before.empty() &&
        hole.text_after.empty()) {
      escape_within(value);
      return value;
    }
    auto text = escape(to_display(value));
    // In the author's `<{{ url }}|label>`, `!channel` would be a mention.
    if (hole.text_before.ends_with('<') && text.starts_with('!'))
      text.replace(0, 1, "%21");
    return json::value(text);
  }
};

/// The objects of legacy attachments have no `type`.
bool is_markup(const json::value& holder, std::string_view key) {
  const auto type = text_member(holder, "type");
  if (!type.empty())
    return type == "mrkdwn" && key == "text";
  // An attachment's field shows its `value`, but a menu's option has `text` for that.
  return key == "text" || key == "pretext" || (key == "value" && member(holder, "text") == nullptr);
}

/// Takes the texts that are markup from `escaped`, which has the shape of `plain`.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the value nests.
void take_markup(json::value& plain, const json::value& escaped, bool met_mention) {
  if (auto* items = plain.if_array(); items != nullptr && escaped.is_array()) {
    for (std::size_t index = 0; index < std::min(items->size(), escaped.get_array().size());
         ++index)
      take_markup((*items)[index], escaped.at(index), met_mention);
  } else if (auto* members = plain.if_object()) {
    for (auto& entry : *members) {
      // In a text body, data may have made the key too.
      const auto* other = member(escaped, entry.key());
      if (other != nullptr && entry.value().is_structured())
        take_markup(entry.value(), *other, met_mention);
      else if (other != nullptr && is_markup(plain, entry.key()))
        entry.value() = *other;
    }
    if (met_mention && text_member(plain, "type") == "mrkdwn" &&
        has_plain_mention(text_member(plain, "text")))
      members->emplace("verbatim", true);
  }
}

void take_named(json::value& plain, const json::value& escaped, std::span<const std::string> named,
                bool met_mention) {
  for (const auto& name : named) {
    auto* argument = plain.get_object().if_contains(name);
    const auto* other = member(escaped, name);
    if (argument == nullptr || other == nullptr)
      continue;
    if (argument->is_structured())
      take_markup(*argument, *other, met_mention);
    else
      *argument = *other;
  }
}

/// A lone template may have given the value itself.
result<json::value> read_message(const json::value& body) {
  return is_text(body) ? parse_json(body.get_string()) : body;
}

} // namespace

result<json::value> render_with_mrkdwn(const value_template& message,
                                       std::span<const std::string> named, const scope& data) {
  // Which texts are markup shows only in the result, since data may give whole blocks.
  auto plain = message.render(data);
  if (!plain || !plain->is_object())
    return plain;
  data_escaper escaper;
  auto escaped = message.render(data, std::ref(escaper));
  if (!escaped)
    return escaped;
  take_named(*plain, *escaped, named, escaper.met_mention);
  return plain;
}

result<json::value> render_mrkdwn(const value_template& message, std::span<const std::string> named,
                                  const scope& data) {
  auto rendered = render_with_mrkdwn(message, named, data);
  return rendered && is_text(*rendered) ? message.render(data, data_escaper{}) : rendered;
}

result<json::value> render_text_with_mrkdwn(const value_template& body,
                                            std::span<const std::string> named, const scope& data,
                                            misfit_rule misfits) {
  auto text = render_text_body(body, "application/json", data, misfits);
  data_escaper escaper;
  auto escaped_text = text ? render_json_text(body, data, misfits, std::ref(escaper)) : text;
  if (!escaped_text || (*escaped_text == *text && !escaper.met_mention))
    return escaped_text;
  auto plain = read_message(*text);
  const auto escaped = read_message(*escaped_text);
  if (!plain || !plain->is_object() || !escaped)
    return escaped_text;
  take_named(*plain, *escaped, named, escaper.met_mention);
  return is_text(*text) ? json::value(to_json(*plain)) : *std::move(plain);
}

result<json::value> render_fields_with_mrkdwn(const value_template& fields,
                                              std::span<const std::string> named, const scope& data,
                                              misfit_rule misfits) {
  auto plain = render_fields(fields, data, misfits);
  if (!plain || !plain->is_object())
    return plain;
  data_escaper escaper;
  auto escaped = render_fields(fields, data, misfits, std::ref(escaper));
  if (!escaped)
    return escaped;
  take_named(*plain, *escaped, named, escaper.met_mention);
  auto message = parse_json(text_member(*plain, "payload"));
  const auto escaped_message = parse_json(text_member(*escaped, "payload"));
  if (message && message->is_object() && escaped_message) {
    take_named(*message, *escaped_message, named, escaper.met_mention);
    plain->at("payload") = to_json(*message);
  }
  return plain;
}

} // namespace reeve
