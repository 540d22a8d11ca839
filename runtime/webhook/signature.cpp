#include "runtime/webhook/signature.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/base/text.hpp"
#include "runtime/formats/standard_webhooks.hpp"
#include "runtime/formats/url.hpp"
#include "runtime/webhook/signed_urls.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace reeve {
namespace {

constexpr std::chrono::seconds signed_time_tolerance{300};

result<const signature_scheme*> choose_scheme(std::span<const signature_scheme> schemes,
                                              const header_list& headers) {
  std::string wanted;
  for (const auto& scheme : schemes) {
    if (find_header(headers, scheme.header))
      return &scheme;
    wanted += fmt::format("{}{}", wanted.empty() ? "" : " or ", scheme.header);
  }
  return fault{fmt::format("the {} header is missing; give the sender the signing secret", wanted)};
}

/// What follows `prefix` in each of the header's entries that begins with it.
std::vector<std::string> entries_after(const signature_scheme& scheme, const header_list& headers,
                                       std::string_view prefix) {
  std::vector<std::string> found;
  for (auto entry : split(find_header(headers, scheme.header).value_or(""), scheme.separator)) {
    entry = trim(entry);
    if (entry.starts_with(prefix))
      found.emplace_back(entry.substr(prefix.size()));
  }
  return found;
}

std::string signed_time(const signature_scheme& scheme, const header_list& headers) {
  if (!scheme.time_header.empty())
    return std::string{find_header(headers, scheme.time_header).value_or("")};
  const auto times = entries_after(scheme, headers, scheme.time_prefix);
  return times.empty() ? std::string{} : times.front();
}

std::string_view time_source(const signature_scheme& scheme) {
  return scheme.time_header.empty() ? scheme.header : scheme.time_header;
}

std::optional<std::int64_t> to_integer(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size())
    return std::nullopt;
  return number;
}

} // namespace

result<signature> signature::read(std::span<const signature_scheme> schemes,
                                  const header_list& headers, std::string_view secret,
                                  std::string_view url) {
  const auto chosen = choose_scheme(schemes, headers);
  if (!chosen)
    return chosen.error();
  const auto& scheme = **chosen;
  auto key = scheme.key == signature_key::whsec ? decode_whsec_key(secret) : std::string{secret};
  if (!key)
    return key.error();

  signature made;
  made.scheme_ = &scheme;
  made.key_ = *std::move(key);
  if (scheme.signs_url) {
    made.url_ = url;
    made.content_type_ = find_header(headers, "content-type").value_or("");
  }
  made.candidates_ = entries_after(scheme, headers, scheme.prefix);
  if (made.candidates_.empty())
    return fault{fmt::format("the {} header has no signature that begins with \"{}\"",
                             scheme.header, scheme.prefix)};
  if (scheme.signed_before_body.empty())
    return made;

  const auto id = find_header(headers, scheme.id_header).value_or("");
  if (!scheme.id_header.empty() && id.empty())
    return fault{fmt::format("the {} header is missing", scheme.id_header)};
  const auto time = scheme.signs_time() ? signed_time(scheme, headers) : std::string{};
  made.signed_seconds_ = to_integer(time);
  if (scheme.signs_time() && !made.signed_seconds_)
    return fault{fmt::format("the {} header gives no time in Unix seconds", time_source(scheme))};
  made.signed_before_body_ = fmt::format(fmt::runtime(scheme.signed_before_body),
                                         fmt::arg("time", time), fmt::arg("id", id));
  return made;
}

bool signature::matches(std::string_view body) const {
  // Hashing first keeps the secret's length out of the timing.
  if (scheme_->algorithm == signature_algorithm::none)
    return equals_in_constant_time(sha256(candidates_.front()), sha256(key_));
  if (!scheme_->signs_url)
    return signed_before_body_.empty() ? covers(body)
                                       : covers(std::string{signed_before_body_}.append(body));
  return std::ranges::any_of(signed_url_texts(url_, content_type_, body),
                             [this](const auto& text) { return covers(text); });
}

bool signature::covers(std::string_view text) const {
  using enum signature_algorithm;
  const auto mac = scheme_->algorithm == hmac_sha256
                       ? reeve::hmac_sha256(key_, text)
                       : hmac(scheme_->algorithm == hmac_sha1 ? "SHA1" : "SHA512", key_, text);
  const bool in_hex = scheme_->encoding == signature_encoding::hex;
  const auto expected = in_hex ? to_hex(mac) : to_base64(mac);
  return std::any_of(candidates_.begin(), candidates_.end(), [&](const std::string& candidate) {
    return equals_in_constant_time(in_hex ? to_lower(candidate) : candidate, expected);
  });
}

std::string signature::mismatch() const {
  if (scheme_->algorithm == signature_algorithm::none)
    return fmt::format("the {} header differs from stimulus.signing_secret", scheme_->header);
  if (scheme_->signs_url)
    return fmt::format("the {} header does not match the URL and the body; check that "
                       "stimulus.signing_secret is the sender's, and that the sender calls {}, "
                       "which the server's --public-url sets",
                       scheme_->header, origin_of(url_));
  return fmt::format("the {} header does not match the body; check that stimulus.signing_secret is "
                     "the sender's, and that nothing changes the body on its way",
                     scheme_->header);
}

std::optional<std::string> signature::staleness(instant now) const {
  if (!signed_seconds_)
    return std::nullopt;
  return check_recent(time_source(*scheme_), *signed_seconds_, signed_time_tolerance, now);
}

std::optional<std::string> check_recent(std::string_view source, std::int64_t sent_seconds,
                                        std::chrono::seconds tolerance, instant now) {
  const auto clock = std::chrono::floor<std::chrono::seconds>(now).time_since_epoch();
  const bool old = sent_seconds < (clock - tolerance).count();
  if (!old && sent_seconds <= (clock + tolerance).count())
    return std::nullopt;
  return fmt::format("the time in {} is more than {} s {}; the delivery is replayed, or a clock is "
                     "wrong",
                     source, tolerance.count(), old ? "old" : "in the future");
}

} // namespace reeve
