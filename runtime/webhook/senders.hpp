#pragma once

#include <array>
#include <chrono>
#include <span>
#include <string_view>

namespace reeve {

inline constexpr std::array<std::string_view, 7> sender_names{
    "github", "gitlab", "linear", "stripe", "slack", "plain_com", "standard_webhooks"};

/// How a sender shows that it knows the secret.
enum class proof {
  hex_hmac,    ///< HMAC-SHA256 in hex, keyed with the secret's text.
  base64_hmac, ///< HMAC-SHA256 in base64, keyed with the base64 that follows `whsec_`.
  secret_itself,
};

struct signature_scheme {
  proof kind = proof::hex_hmac;
  std::string_view header;
  char separator = '\n';          ///< Between the header's entries, if it can have several.
  std::string_view label;         ///< What an entry that is a signature begins with.
  std::string_view signed_prefix; ///< Signed before the body; `{0}` is the time and `{1}` the id.
  std::string_view id_header;
  std::string_view time_header; ///< In Unix seconds.
  std::string_view time_label;  ///< What the entry with the time begins with, if it is one.
};

/// Where a fact about a delivery is: in a header, or at a dotted path in the payload.
struct place {
  std::string_view header;
  std::string_view field;
};

/// Places to look in turn. Unused ones are blank.
using places = std::array<place, 3>;

/// A time of sending within the signed payload, in Unix milliseconds or RFC 3339.
struct payload_time {
  std::string_view field;
  std::chrono::seconds tolerance{};
  bool required = false;
};

enum class handshake_kind { none, ping_event, slack_challenge, challenge_header };

/// Everything in which one sender differs from the others.
struct sender_profile {
  std::string_view name;
  /// The first scheme whose header is present decides alone. Unused ones are null.
  std::array<const signature_scheme*, 2> schemes{};
  payload_time sent_at;
  places id;
  places event;
  std::string_view action_field;
  std::string_view telltale_header; ///< Marks its deliveries when no `sender` is set.
  handshake_kind handshake = handshake_kind::none;
};

/// In the order of `sender_names`.
std::span<const sender_profile> sender_profiles();

} // namespace reeve
