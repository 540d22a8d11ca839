#include "runtime/webhook/identity.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/base/number.hpp"
#include "runtime/base/text.hpp"
#include "runtime/definition/sender.hpp"

#include <array>

namespace reeve {
namespace {

constexpr std::size_t max_id_bytes = 256;
constexpr std::size_t max_event_characters = 200;

constexpr std::array<std::string_view, 10> common_id_headers{"X-Event-Id",
                                                             "X-Hoplite-Event-Id",
                                                             "Idempotency-Key",
                                                             "webhook-id",
                                                             "svix-id",
                                                             "X-GitHub-Delivery",
                                                             "Linear-Delivery",
                                                             "X-Linear-Delivery",
                                                             "X-Gitlab-Event-UUID",
                                                             "X-Shopify-Webhook-Id"};

std::string_view text_in_header(std::string_view name, const header_list& headers) {
  return trim(find_header(headers, name).value_or(""));
}

/// Empty unless the field holds text.
std::string_view text_in_field(std::string_view dotted_path, const json::value& payload) {
  const auto* value = find_field(payload, dotted_path);
  return value != nullptr && is_text(*value) ? std::string_view{value->get_string()} : "";
}

std::string_view text_at(const place& where, const header_list& headers,
                         const json::value& payload) {
  if (!where.key_beside.empty() && member(payload, where.key_beside) != nullptr)
    for (const auto& entry : payload.get_object())
      if (entry.key() != where.key_beside)
        return entry.key();
  return where.header.empty() ? text_in_field(where.field, payload)
                              : text_in_header(where.header, headers);
}

/// Says how to name the event of a delivery to an automation that sets no `sender`.
const sender_profile& recognise_sender(const header_list& headers) {
  static const sender_profile anyone{
      .event = {{.header = "X-Event-Type"}, {.field = "type"}, {.field = "event"}}};
  for (const auto& sender : senders())
    if (!sender.recognised_by.empty() && find_header(headers, sender.recognised_by))
      return sender;
  return anyone;
}

/// Ids become keys in the store and are shown to people, so one that is too long or is not UTF-8 is
/// replaced by its hash.
std::optional<found_id> make_id(std::string_view text, std::string_view source) {
  if (text.empty())
    return std::nullopt;
  const bool presentable = text.size() <= max_id_bytes && is_valid_utf8(text);
  return found_id{presentable ? std::string{text} : to_hex(sha256(text)), std::string{source}};
}

/// `7.0` and `7` are one id.
json::value normalised(json::value value) {
  shorten_numbers(value);
  return value;
}

std::optional<found_id> id_at(const place& where, const header_list& headers,
                              const json::value& payload) {
  if (const auto* value = find_field(payload, where.field); value != nullptr && is_number(*value))
    return make_id(to_json(normalised(*value)), where.field);
  return make_id(text_at(where, headers, payload),
                 where.header.empty() ? where.field : where.header);
}

} // namespace

std::optional<found_id> chosen_id(const path& dedupe_by, const json::value& payload) {
  auto values = find_all(dedupe_by, value_scope{payload});
  std::erase_if(values, [](const json::value* value) { return value->is_null(); });
  std::string text;
  for (const auto* value : values)
    text += values.size() == 1 ? to_display(normalised(*value)) : to_json(normalised(*value)) + ",";
  return make_id(text, dedupe_by.to_string());
}

const json::value* find_field(const json::value& payload, std::string_view dotted_path) {
  if (dotted_path.empty())
    return nullptr;
  const auto dot = dotted_path.find('.');
  const auto* first = member(payload, dotted_path.substr(0, dot));
  if (first == nullptr || dot == std::string_view::npos)
    return first;
  return find_field(*first, dotted_path.substr(dot + 1));
}

std::string name_event(const sender_profile* sender, const header_list& headers,
                       const json::value& payload) {
  const auto& profile = sender != nullptr ? *sender : recognise_sender(headers);
  for (const auto& where : profile.event) {
    std::string name{text_at(where, headers, payload)};
    if (name.empty())
      continue;
    name.insert(0, where.prefix);
    if (const auto action = text_in_field(profile.action_field, payload); !action.empty())
      name.append(1, profile.event_separator).append(action);
    return shorten(to_valid_utf8(name), max_event_characters);
  }
  return {};
}

std::optional<found_id> find_delivery_id(const webhook_stimulus& hook, const sender_profile* sender,
                                         std::string_view signed_header, const header_list& headers,
                                         const json::value& payload) {
  if (hook.dedupe_by)
    if (auto id = chosen_id(*hook.dedupe_by, payload))
      return id;
  if (!signed_header.empty())
    if (auto id = make_id(text_in_header(signed_header, headers), signed_header))
      return id;
  if (sender != nullptr)
    for (const auto& where : sender->id)
      if (auto id = id_at(where, headers, payload))
        return id;
  for (const auto name : common_id_headers)
    if (auto id = make_id(text_in_header(name, headers), name))
      return id;
  return std::nullopt;
}

} // namespace reeve
