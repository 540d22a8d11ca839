#include "runtime/webhook/inspect.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/base/text.hpp"
#include "runtime/definition/sender.hpp"
#include "runtime/formats/standard_webhooks.hpp"
#include "runtime/webhook/chains.hpp"
#include "runtime/webhook/identity.hpp"
#include "runtime/webhook/signature.hpp"
#include "runtime/webhook/slack_echoes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

namespace reeve {
namespace {

refused_delivery bad_signature(std::string reason) {
  return {true, response_code::unauthenticated, std::move(reason)};
}

refused_delivery bad_body(const body_fault& why) {
  return {false, why.code, why.message};
}

/// A secret that was piped in or pasted often brings its line end along.
std::string_view without_line_end(std::string_view secret) {
  return secret.substr(0, secret.find_last_not_of("\r\n") + 1);
}

bool is_slack_certificate_check(const raw_body& body) {
  // This is read before any signature, so only a small form is looked at.
  constexpr std::size_t max_bytes = 1024;
  if (body.bytes.size() > max_bytes)
    return false;
  const auto fields = split(body.bytes, '&');
  return std::find(fields.begin(), fields.end(), "ssl_check=1") != fields.end() &&
         !trim(body.bytes).starts_with('{');
}

/// The handshakes that need no signature. Neither starts anything or reveals the secret.
std::optional<inspected_delivery> unsigned_handshake(const sender_profile& sender,
                                                     std::string_view secret,
                                                     const header_list& headers,
                                                     const raw_body& body) {
  if (sender.handshake == handshake_kind::slack_challenge && is_slack_certificate_check(body))
    return handshake{"Slack checked the certificate", "{}", {}};
  const auto challenge = find_header(headers, "webhook-challenge");
  if (sender.handshake != handshake_kind::challenge_header || !challenge)
    return std::nullopt;
  const auto proof = respond_to_challenge(secret, *challenge);
  if (!proof)
    return bad_signature(proof.error().message);
  return handshake{"the sender checked the URL", "{}", {{"webhook-challenge-response", *proof}}};
}

std::optional<handshake> signed_handshake(const sender_profile& sender,
                                          const accepted_delivery& delivery) {
  if (sender.handshake == handshake_kind::ping_event && delivery.event == "ping")
    return handshake{sender.title + " checked the URL with a ping", "{}", {}};
  if (sender.handshake != handshake_kind::slack_challenge || delivery.event != "url_verification")
    return std::nullopt;
  std::string body = R"({"challenge":)";
  append_quoted(body, text_member(delivery.payload, "challenge"));
  return handshake{"Slack checked the URL", body + "}", {}};
}

std::optional<std::string> payload_staleness(const payload_time& rule, const json::value& payload,
                                             instant now) {
  const auto* value = find_field(payload, rule.field);
  if (value == nullptr && !rule.required)
    return std::nullopt;
  if (value != nullptr && value->is_int64())
    return check_recent(rule.field, value->get_int64() / 1000, rule.tolerance, now);
  if (value != nullptr && is_text(*value))
    if (const auto time = parse_time(value->get_string()))
      return check_recent(rule.field, time->time_since_epoch() / std::chrono::seconds{1},
                          rule.tolerance, now);
  return fmt::format("the body gives no time of sending in {}", rule.field);
}

bool selects(std::string_view wanted, std::string_view event, char separator) {
  return equals_ignoring_case(event.substr(0, wanted.size()), wanted) &&
         (event.size() == wanted.size() || event[wanted.size()] == separator);
}

std::optional<std::string> why_unselected(const std::vector<std::string>& events,
                                          std::string_view event, char separator) {
  if (events.empty() || std::any_of(events.begin(), events.end(), [&](const auto& wanted) {
        return selects(wanted, event, separator);
      }))
    return std::nullopt;
  std::string list;
  for (const auto& wanted : events)
    list.append(list.empty() ? "" : ", ").append(wanted);
  if (event.empty())
    return fmt::format("the delivery names no event, and events is [{}]", shorten(list, 300));
  return fmt::format("the event \"{}\" is not in events [{}]", event, shorten(list, 300));
}

std::optional<std::string> why_filtered(const webhook_stimulus& hook, const sender_profile* sender,
                                        const accepted_delivery& delivery) {
  const char separator = sender != nullptr ? sender->event_separator : '.';
  if (auto reason = why_unselected(hook.events, delivery.event, separator))
    return reason;
  if (is_slack_echo(delivery.payload))
    return "it tells of what the Slack app did itself, and an answer to that could go on for ever";
  if (!hook.payload_filter)
    return std::nullopt;
  const value_scope data{delivery.payload};
  if (const auto passes = hook.payload_filter->decide(data); !passes || !*passes)
    return hook.payload_filter->explain(data);
  return std::nullopt;
}

/// As in a form, a name that comes again, or ends in `[]`, has a list.
json::object query_fields(const header_list& query) {
  json::object fields;
  for (const auto& [name, value] : query) {
    auto& field = fields[name];
    if (field.is_null() && !name.ends_with("[]")) {
      field = value;
      continue;
    }
    if (!field.is_array())
      field = field.is_null() ? json::array{} : json::array(1, field);
    field.get_array().emplace_back(value);
  }
  return fields;
}

/// Some senders say only in a header whether the thing in the body was made or deleted, so the hash
/// that stands in for an id includes such headers.
void add_event_headers(accepted_delivery& delivery, const header_list& headers) {
  constexpr std::array<std::string_view, 5> endings{"-event", "-event-type", "-event-name",
                                                    "-event-key", "-topic"};
  std::set<std::string> lines;
  for (const auto& [name, value] : headers) {
    const auto lower = to_lower(name);
    if (std::ranges::any_of(endings, [&](auto ending) { return lower.ends_with(ending); }))
      lines.insert(fmt::format("{}: {}\n", lower, trim(value)));
  }
  if (lines.empty())
    return;
  for (const auto& line : lines)
    delivery.id += line;
  delivery.id = to_hex(sha256(delivery.id));
  delivery.id_source = "the SHA-256 of the body and the event's name";
}

void add_query(accepted_delivery& delivery, const header_list& query) {
  delivery.query = to_json(query_fields(query));
  if (!delivery.id_is_body_hash)
    return;
  delivery.id = to_hex(sha256(delivery.id + delivery.query));
  delivery.id_source = "the SHA-256 of the body and the query";
}

void add_method(accepted_delivery& delivery, std::string_view method) {
  delivery.method = method;
  if (delivery.id_is_body_hash)
    delivery.id = to_hex(sha256(delivery.id + delivery.method));
}

/// Reads a delivery whose signature is good, or that needs none.
inspected_delivery read_delivery(const webhook_stimulus& hook, const sender_profile* sender,
                                 std::string_view signed_id_header, const header_list& headers,
                                 std::string_view content_type, std::string_view inflated,
                                 instant now, file_sink* files) {
  auto payload = decode_inflated(content_type, inflated, true, files);
  if (!payload)
    return bad_body(payload.error());
  accepted_delivery delivery;
  delivery.payload = *std::move(payload);
  delivery.event = name_event(sender, headers, delivery.payload);
  if (sender != nullptr) {
    if (sender->sent_at)
      if (auto stale = payload_staleness(*sender->sent_at, delivery.payload, now))
        return bad_signature(*std::move(stale));
    if (auto url_check = signed_handshake(*sender, delivery))
      return *std::move(url_check);
  }
  auto id = find_delivery_id(hook, sender, signed_id_header, headers, delivery.payload);
  delivery.id_is_body_hash = !id && (sender == nullptr || !sender->body_is_id);
  delivery.id = id ? std::move(id->value) : to_hex(sha256(inflated));
  delivery.id_source = id ? std::move(id->source) : "the body's SHA-256";
  if (delivery.id_is_body_hash)
    add_event_headers(delivery, headers);
  delivery.headers = public_headers(headers);
  if (hook.settings.hmac)
    delivery.headers.erase(to_lower(hook.settings.hmac->header));
  delivery.depth = std::max(depth_of_request(headers), depth_of_event(delivery.payload));
  delivery.filtered = why_filtered(hook, sender, delivery);
  return delivery;
}

inspected_delivery inspect_unsigned(const webhook_stimulus& hook, const header_list& headers,
                                    const raw_body& body, instant now, file_sink* files) {
  const auto inflated = is_encoded(body) ? inflate_body(body) : std::string{};
  if (!inflated)
    return bad_body(inflated.error());
  return read_delivery(hook, nullptr, {}, headers, body.content_type,
                       is_encoded(body) ? *inflated : body.bytes, now, files);
}

inspected_delivery inspect_signed(const webhook_stimulus& hook, const sender_profile& sender,
                                  std::string_view secret, const header_list& headers,
                                  const raw_body& body, instant now, file_sink* files,
                                  std::string_view url) {
  if (auto url_check = unsigned_handshake(sender, secret, headers, body))
    return *std::move(url_check);
  const auto& own = hook.settings.hmac;
  const auto claim = signature::read(own ? std::span{&*own, 1} : std::span{sender.signatures},
                                     headers, secret, url);
  if (!claim)
    return bad_signature(claim.error().message);
  const auto inflated = is_encoded(body) ? inflate_body(body) : std::string{};
  if (!inflated)
    return bad_body(inflated.error());
  // Some senders sign and then compress, and others compress and then sign.
  if (!claim->matches(body.bytes) && !(is_encoded(body) && claim->matches(*inflated)))
    return bad_signature(claim->mismatch());
  if (auto stale = claim->staleness(now))
    return bad_signature(*std::move(stale));
  return read_delivery(hook, &sender, claim->id_header(), headers, body.content_type,
                       is_encoded(body) ? *inflated : body.bytes, now, files);
}

inspected_delivery inspect_body(const webhook_stimulus& hook,
                                const std::optional<std::string>& signing_secret,
                                const header_list& headers, const raw_body& body, instant now,
                                file_sink* files, std::string_view url) {
  if (hook.sender.empty())
    return inspect_unsigned(hook, headers, body, now, files);
  const auto* sender = find_sender(hook.sender);
  if (sender == nullptr)
    return bad_signature(fmt::format("the sender \"{}\" is unknown", hook.sender));
  const auto secret = signing_secret ? without_line_end(*signing_secret) : "";
  if (!secret.empty())
    return inspect_signed(hook, *sender, secret, headers, body, now, files, url);
  const auto& name = hook.signing_secret.secret_name;
  return bad_signature(fmt::format(
      "deliveries from {} cannot be verified without stimulus.signing_secret; {}", sender->name,
      name.empty() ? "set it to the secret that the sender signs with"
                   : fmt::format("run `reeve secret set {}`", name)));
}

} // namespace

json::object public_headers(const header_list& headers) {
  json::object shown;
  shown.reserve(headers.size());
  for (const auto& [name, value] : headers) {
    // Proxies copy the secret URL, and the query, into headers such as X-Original-URI.
    if (looks_secret(name) || value.find("/hooks/") != std::string::npos ||
        value.find("/hooks?") != std::string::npos)
      continue;
    const auto text = to_valid_utf8(value);
    const auto [entry, is_new] = shown.emplace(to_valid_utf8(to_lower(name)), text);
    if (!is_new)
      entry->value().get_string().append(", ").append(text);
  }
  return shown;
}

inspected_delivery inspect_delivery(const webhook_stimulus& hook,
                                    const std::optional<std::string>& signing_secret,
                                    const header_list& headers, const raw_body& body, instant now,
                                    const header_list& query, file_sink* files,
                                    const request_line& line) {
  auto inspected = inspect_body(hook, signing_secret, headers, body, now, files, line.url);
  auto* accepted = std::get_if<accepted_delivery>(&inspected);
  if (accepted != nullptr && !query.empty())
    add_query(*accepted, query);
  if (accepted != nullptr && line.method != "POST")
    add_method(*accepted, line.method);
  return inspected;
}

accepted_delivery without_payload(const accepted_delivery& accepted) {
  return {.event = accepted.event,
          .headers = accepted.headers,
          .id = accepted.id,
          .id_source = accepted.id_source,
          .id_is_body_hash = accepted.id_is_body_hash,
          .filtered = accepted.filtered,
          .query = accepted.query,
          .depth = accepted.depth,
          .submission = accepted.submission,
          .method = accepted.method};
}

accepted_delivery for_listener(const accepted_delivery& event, std::string_view sender,
                               const webhook_stimulus& listener) {
  auto own = without_payload(event);
  if (auto id = listener.dedupe_by ? chosen_id(*listener.dedupe_by, event.payload) : std::nullopt) {
    own.id = std::move(id->value);
    own.id_source = std::move(id->source);
    own.id_is_body_hash = false;
  }
  own.filtered = why_filtered(listener, find_sender(sender), event);
  return own;
}

} // namespace reeve
