#include "runtime/webhook/hub_challenge.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/base/text.hpp"
#include "runtime/definition/sender.hpp"
#include "runtime/formats/wording.hpp"

namespace reeve {

bool is_hub_challenge(std::string_view sender, std::string_view method, const header_list& query) {
  if (method != "GET" || find_header(query, "hub.mode") != "subscribe")
    return false;
  const auto* profile = find_sender(sender);
  return profile != nullptr && profile->handshake == handshake_kind::hub_challenge;
}

inspected_delivery answer_hub_challenge(const sender_settings& settings,
                                        const std::optional<std::string>& token,
                                        const header_list& query) {
  const auto given = find_header(query, "hub.verify_token").value_or("");
  if (settings.verify_token.given() &&
      !(token && equals_in_constant_time(sha256(given), sha256(trim(*token)))))
    return refused_delivery{true, response_code::forbidden,
                            "hub.verify_token differs from the definition's `verify_token`"};
  const auto challenge = find_header(query, "hub.challenge").value_or("");
  // Whatever is echoed comes from Reeve's own address.
  if (!reading::is_word(challenge, "_-"))
    return refused_delivery{false, response_code::malformed,
                            "hub.challenge must be letters and digits"};
  return handshake{
      .reason = "the sender checked the URL", .body = std::string{challenge}, .is_text = true};
}

} // namespace reeve
