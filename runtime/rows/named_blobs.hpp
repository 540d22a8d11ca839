#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <unordered_set>

/// What a row's bytes say of blobs, whatever its record is. Both functions may see a name where a
/// text only looks like one, but neither misses one.
namespace reeve {

/// No text is this long, so in a length's place it says that a `large_text`'s pieces follow.
inline constexpr std::uint64_t pieces_follow = std::uint64_t{1} << 62U;
inline constexpr std::size_t blob_digest_bytes = 32;

bool may_name_blobs(std::string_view value);

/// Takes those that the value names out of `digests`.
void erase_named(std::string_view value, std::unordered_set<std::string_view>& digests);

} // namespace reeve
