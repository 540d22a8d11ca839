#include "runtime/definition/sender.hpp"

#include "runtime/base/headers.hpp"
#include "runtime/definition/expressions.hpp"
#include "runtime/definition/resource.hpp"
#include "runtime/formats/wording.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>

namespace reeve {
namespace {

using namespace reading;

constexpr std::array<std::string_view, 4> algorithm_names{"hmac_sha256", "hmac_sha1", "hmac_sha512",
                                                          "none"};
constexpr std::array<std::string_view, 3> hash_names{"sha256", "sha1", "sha512"};
constexpr std::array<std::string_view, 1> markup_names{"mrkdwn"};
constexpr std::string_view generic_sender = "hmac";
constexpr std::array<std::string_view, 2> signature_encoding_names{"hex", "base64"};
constexpr std::array<std::string_view, 2> key_names{"text", "whsec"};
constexpr std::array<std::string_view, 5> handshake_names{"none", "ping_event", "slack_challenge",
                                                          "challenge_header", "hub_challenge"};

std::string read_header_name(const field& source) {
  auto name = source.filled_text().value_or("");
  if (!name.empty() && !is_word(name, "-_"))
    source.refuse("a header's name has only letters, digits, `-` and `_`");
  return name;
}

char read_separator(const field& source, char otherwise) {
  const auto text = source.text();
  if (text && text->size() == 1)
    return text->front();
  if (text)
    source.refuse("a separator is one character");
  return otherwise;
}

std::string read_signed_before_body(const field& source) {
  static const RE2 form{R"(((?:[^{}]|\{time\}|\{id\})*)\{body\})"};
  std::string before;
  if (const auto text = source.text(); text && !RE2::FullMatch(*text, form, &before))
    source.refuse("this must end in `{body}`, before which may stand text, `{time}` and `{id}`");
  return before;
}

/// The id and the time are trusted, so a scheme may name them only if its signature covers them.
void read_signed_parts(object_reader& keys, signature_scheme& scheme) {
  const auto signs = keys.get("signs");
  scheme.signs_url = signs && signs.value() == "{url}{fields}";
  if (!scheme.signs_url)
    scheme.signed_before_body = read_signed_before_body(signs);
  scheme.id_header = read_header_name(keys.get("id_header"));
  scheme.time_header = read_header_name(keys.get("time_header"));
  scheme.time_prefix = keys.get("time_prefix").filled_text().value_or("");
  const auto is_signed = [&](std::string_view part) {
    return scheme.signed_before_body.find(part) != std::string::npos;
  };
  if (is_signed("{id}") == scheme.id_header.empty())
    signs.refuse("`{id}` in `signs` and `id_header` each need the other");
  if (is_signed("{time}") != scheme.signs_time())
    signs.refuse("`{time}` in `signs` and `time_header` or `time_prefix` each need the other");
  if (!scheme.time_header.empty() && !scheme.time_prefix.empty())
    keys.whole().refuse("a signature takes at most one of `time_header` and `time_prefix`");
}

signature_scheme read_signature_scheme(const field& source) {
  object_reader keys{source};
  signature_scheme scheme;
  const auto header = keys.require("header");
  scheme.header = read_header_name(header);
  if (!scheme.header.empty() && !looks_secret(scheme.header))
    header.refuse("runs would show this header, because `looks_secret` does not know its name");
  scheme.algorithm = keys.require("algorithm").choice_or(algorithm_names, scheme.algorithm);
  if (scheme.algorithm != signature_algorithm::none) {
    scheme.encoding = keys.require("encoding").choice_or(signature_encoding_names, scheme.encoding);
    scheme.key = keys.get("key").choice_or(key_names, scheme.key);
    scheme.separator = read_separator(keys.get("separator"), scheme.separator);
    scheme.prefix = keys.get("prefix").filled_text().value_or("");
    read_signed_parts(keys, scheme);
  }
  keys.finish();
  return scheme;
}

std::vector<place> read_places(const field& source) {
  std::vector<place> places;
  for (const auto& element : source.elements()) {
    object_reader keys{element};
    const auto header = keys.get("header");
    const auto path = keys.get("field");
    const auto beside = keys.get("key_beside");
    const std::array given{static_cast<bool>(header), static_cast<bool>(path),
                           static_cast<bool>(beside)};
    if (keys.is_object() && std::ranges::count(given, true) != 1)
      element.refuse("a place takes exactly one of `header` and `field`, or else `key_beside`");
    places.push_back({read_header_name(header), path.filled_text().value_or(""),
                      beside.filled_text().value_or(""),
                      keys.get("prefix").filled_text().value_or("")});
    keys.finish();
  }
  return places;
}

std::optional<payload_time> read_payload_time(const field& source) {
  if (!source)
    return std::nullopt;
  object_reader keys{source};
  payload_time time;
  time.field = keys.require("field").filled_text().value_or("");
  time.tolerance = std::chrono::ceil<std::chrono::seconds>(
      keys.require("tolerance").positive_span().value_or(duration{}));
  time.required = keys.get("required").flag().value_or(false);
  keys.finish();
  return time;
}

reply_habits read_reply_habits(const field& source) {
  object_reader keys{source};
  reply_habits habits;
  habits.within = keys.get("within").positive_span().value_or(habits.within);
  if (const auto status = keys.get("status").count(200, 299))
    habits.status = static_cast<int>(*status);
  habits.content_type = keys.get("content_type").filled_text().value_or("");
  habits.body = keys.get("body").filled_text().value_or("");
  if (const auto read = keys.get("is_read"); read && read.value().is_bool())
    habits.is_always_read = read.value().get_bool();
  else
    habits.is_read_if = read_payload_filter(read);
  habits.has_mrkdwn = keys.get("markup").choice(markup_names).has_value();
  keys.finish();
  return habits;
}

signature_scheme read_own_scheme(const field& source) {
  object_reader keys{source};
  signature_scheme scheme;
  scheme.header = read_header_name(keys.require("header"));
  scheme.algorithm = keys.get_or_fill("algorithm", json::value(hash_names[0]))
                         .choice_or(hash_names, scheme.algorithm);
  scheme.encoding = keys.get_or_fill("encoding", json::value(signature_encoding_names[0]))
                        .choice_or(signature_encoding_names, scheme.encoding);
  scheme.prefix = keys.get("prefix").text().value_or("");
  keys.finish();
  return scheme;
}

void read_profile(object_reader& top, sender_profile& sender) {
  sender.title = top.require("title").filled_text().value_or("");
  const auto signatures = top.require("signatures");
  for (const auto& element : signatures.elements())
    sender.signatures.push_back(read_signature_scheme(element));
  if (signatures && sender.signatures.empty())
    signatures.refuse("list at least one way in which the sender signs");
  sender.sent_at = read_payload_time(top.get("sent_at"));
  sender.id = read_places(top.get("id"));
  sender.event = read_places(top.require("event"));
  sender.action_field = top.get("action_field").filled_text().value_or("");
  sender.event_separator = read_separator(top.get("event_separator"), sender.event_separator);
  sender.recognised_by = read_header_name(top.get("recognised_by"));
  sender.handshake = top.get("handshake").choice_or(handshake_names, sender.handshake);
  sender.body_is_id = top.get("body_is_id").flag().value_or(false);
  sender.reply = read_reply_habits(top.get("reply"));
}

} // namespace

result<sender_profile> read_sender(const data_file& file) {
  sender_profile sender{.name = std::string{file.name}};
  if (auto wrong = read_data_file(file, [&](object_reader& top) { read_profile(top, sender); }))
    return *std::move(wrong);
  return sender;
}

std::span<const sender_profile> senders() {
  static const auto all = read_data_files(sender_files(), read_sender);
  return all;
}

std::span<const std::string_view> sender_names() {
  static const auto all = [] {
    std::vector<std::string_view> listed;
    for (const auto& file : sender_files())
      listed.push_back(file.name);
    return listed;
  }();
  return all;
}

const sender_profile* find_sender(std::string_view name) {
  const auto all = senders();
  const auto found = std::ranges::find(all, name, &sender_profile::name);
  return found == all.end() ? nullptr : &*found;
}

const reply_habits& reply_habits_of(std::string_view sender) {
  static const reply_habits usual;
  const auto* found = find_sender(sender);
  return found != nullptr ? found->reply : usual;
}

sender_settings read_sender_settings(object_reader& keys, std::string_view sender) {
  sender_settings settings;
  if (const auto scheme = keys.get("hmac"); scheme && sender != generic_sender)
    scheme.refuse("`hmac` needs `sender: hmac`");
  else if (scheme)
    settings.hmac = read_own_scheme(scheme);
  else if (sender == generic_sender)
    keys.whole().refuse("`sender: hmac` needs `hmac: {header, algorithm, encoding, prefix}` beside "
                        "it, of which only `header` is required");
  const auto token = keys.get("verify_token");
  settings.verify_token = read_credential(token, "verify_token");
  if (const auto* found = find_sender(sender);
      settings.verify_token.given() &&
      (found == nullptr || found->handshake != handshake_kind::hub_challenge))
    token.refuse("`verify_token` needs `sender: meta`");
  return settings;
}

} // namespace reeve
