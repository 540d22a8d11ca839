#pragma once

#include "runtime/base/headers.hpp"
#include "runtime/base/time.hpp"
#include "runtime/model/sender.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace reeve {

/// The signature in a delivery's headers. None of its messages reveals the secret, or what the
/// signature should have been.
class signature {
public:
  /// Fails if a header that the sender always sets is missing. `url` is what the sender called.
  static result<signature> read(std::span<const signature_scheme> schemes,
                                const header_list& headers, std::string_view secret,
                                std::string_view url);

  /// Compares in constant time.
  [[nodiscard]] bool matches(std::string_view body) const;
  /// What to tell the user when `matches` is false.
  [[nodiscard]] std::string mismatch() const;
  /// Why its signed time is refused; none if it is recent, or the scheme has no time.
  [[nodiscard]] std::optional<std::string> staleness(instant now) const;
  /// The header whose delivery id is signed, if there is one.
  [[nodiscard]] std::string_view id_header() const { return scheme_->id_header; }

private:
  [[nodiscard]] bool covers(std::string_view text) const;

  const signature_scheme* scheme_ = nullptr;
  std::string key_;
  std::string url_;
  std::string content_type_;
  std::string signed_before_body_;
  std::vector<std::string> candidates_;
  std::optional<std::int64_t> signed_seconds_;
};

/// Why a delivery that `source` dates at `sent_seconds` (Unix time) is refused; none if it is not.
std::optional<std::string> check_recent(std::string_view source, std::int64_t sent_seconds,
                                        std::chrono::seconds tolerance, instant now);

} // namespace reeve
