#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>

/// A blob is bytes that are stored outside the rows, under their own hash. It is synced before any
/// row names it, and lasts while one does.
namespace reeve {

struct blob_id {
  std::string digest; ///< SHA-256, raw.
  std::uint64_t size = 0;

  auto operator<=>(const blob_id&) const = default;
  static auto fields(auto& self) { return std::tie(self.digest, self.size); }
};

struct blob_bytes {
  std::string_view bytes;
  std::shared_ptr<const void> owner; ///< Keeps `bytes` alive.
};

/// Blobs that may not be stored yet.
using new_blobs = std::map<blob_id, blob_bytes>;

inline std::uint64_t size_of(const new_blobs& blobs) {
  std::uint64_t bytes = 0;
  for (const auto& [blob, content] : blobs)
    bytes += blob.size;
  return bytes;
}

/// While it lives, the blobs that it was given for are not swept, though no row may name them yet.
using blob_pin = std::shared_ptr<void>;

} // namespace reeve
