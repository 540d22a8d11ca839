#include "runtime/pages/page_tokens.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/definition/automation.hpp"
#include "runtime/rows/codec.hpp"

namespace reeve::pages {
namespace {

/// Keeps a token from being taken for any other sealed value.
constexpr std::string_view token_purpose = "page token ";
constexpr std::size_t name_bytes = 15;

} // namespace

std::string digest_of_fields(const std::vector<input_rule>& inputs) {
  constexpr std::size_t digest_bytes = 8;
  return sha256(to_json(describe_inputs(inputs))).substr(0, digest_bytes);
}

std::string seal_token(const page_token& token, const vault& sealer) {
  return to_base32(sealer.seal(std::string{token_purpose} + encode(token)));
}

std::optional<page_token> open_token(std::string_view text, const vault& sealer) {
  const auto sealed = from_base32(text);
  if (!sealed)
    return std::nullopt;
  const auto opened = sealer.open(*sealed);
  if (!opened || !opened->starts_with(token_purpose))
    return std::nullopt;
  return decode<page_token>(std::string_view{*opened}.substr(token_purpose.size()));
}

bool has_expired(const page_token& token, instant now) {
  return now >= token.issued_at + webhook_stimulus{}.dedupe_window - std::chrono::days{2};
}

std::string submission_id(const page_token& token, const json::value& values, const vault& sealer) {
  // Whoever reads runs sees the id, and must not be able to try guesses at a hidden value on it.
  return to_base32(
      sha256(sealer.seal(token.serial + sha256(to_json(values)))).substr(0, name_bytes));
}

std::string visitor_with(std::string_view cookie, automation_id automation) {
  return "vis_" + to_base32(hmac_sha256(cookie, to_string(automation)).substr(0, name_bytes));
}

} // namespace reeve::pages
