#pragma once

#include "runtime/base/time.hpp"
#include "runtime/expression/filter.hpp"
#include "runtime/model/credential.hpp"

#include <chrono>
#include <optional>
#include <string>
#include <vector>

/// What a file of runtime/webhook/senders/ says. docs/data-files.md describes each key.
namespace reeve {

/// With `none`, the header holds the secret itself.
enum class signature_algorithm { hmac_sha256, hmac_sha1, hmac_sha512, none };
enum class signature_encoding { hex, base64 };
/// The key is the secret's text, or the bytes of the base64 that follows `whsec_` in it.
enum class signature_key { text, whsec };

/// One way in which a sender shows that it knows the secret.
struct signature_scheme {
  std::string header;
  signature_algorithm algorithm = signature_algorithm::hmac_sha256;
  signature_encoding encoding = signature_encoding::hex;
  signature_key key = signature_key::text;
  char separator = '\n'; ///< Splits the header into entries. No header holds a line break.
  std::string prefix;    ///< An entry that begins with this is a signature.
  /// What is signed before the body, with `{time}` and `{id}` for those values.
  std::string signed_before_body;
  bool signs_url = false; ///< In place of the body it signs the URL and a form's sorted fields.
  std::string id_header;
  std::string time_header; ///< Holds the time, in Unix seconds.
  std::string time_prefix; ///< Or else the entry that begins with this holds it.

  [[nodiscard]] bool signs_time() const { return !time_header.empty() || !time_prefix.empty(); }
};

/// Where a fact about a delivery is: in a header, or else at a dotted path in the payload.
struct place {
  std::string header;
  std::string field;
  std::string key_beside; ///< Or else the fact is the payload's first key other than this one.
  std::string prefix;     ///< Goes before an event's name.
};

/// A time of sending within the signed payload, in Unix milliseconds or RFC 3339.
struct payload_time {
  std::string field;
  std::chrono::seconds tolerance{};
  bool required = false;
};

enum class handshake_kind { none, ping_event, slack_challenge, challenge_header, hub_challenge };

/// What a sender expects back.
struct reply_habits {
  duration within = std::chrono::seconds{10}; ///< The default of `respond_within`.
  // The reply that says nothing.
  int status = 202;
  std::string content_type;
  std::string body;
  /// The deliveries that get this reply also from an automation without `respond`, because their
  /// sender would show or run any other.
  bool is_always_read = false;
  std::optional<filter> is_read_if;
  bool has_mrkdwn = false; ///< A reply is a message in Slack's markup.
};

/// What a definition adds to its `sender`.
struct sender_settings {
  std::optional<signature_scheme> hmac; ///< Takes the place of the sender's `signatures`.
  credential verify_token;              ///< For `hub_challenge`.
};

/// Everything in which one sender differs from the others.
struct sender_profile {
  std::string name;
  std::string title;
  /// Only the first scheme whose header is present is checked.
  std::vector<signature_scheme> signatures;
  std::optional<payload_time> sent_at;
  std::vector<place> id;    ///< The first of these that has a value gives the delivery's id.
  std::vector<place> event; ///< The first of these that has a value names the event.
  std::string action_field;
  char event_separator = '.'; ///< Between the parts of an event's name.
  /// If an automation sets no `sender`, a delivery with this header has its event named as here.
  std::string recognised_by;
  handshake_kind handshake = handshake_kind::none;
  bool body_is_id = false; ///< It sends no id, but no two of its events have the same body.
  reply_habits reply;
};

} // namespace reeve
