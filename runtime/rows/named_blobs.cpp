#include "runtime/rows/named_blobs.hpp"

#include "runtime/rows/codec.hpp"

namespace reeve {

bool may_name_blobs(std::string_view value) {
  static const auto mark = encode(pieces_follow).substr(1);
  return value.find(mark) != std::string_view::npos;
}

void erase_named(std::string_view value, std::unordered_set<std::string_view>& digests) {
  // A digest is stored as a text, so it follows its length.
  constexpr auto length = static_cast<char>(blob_digest_bytes);
  for (auto at = value.find(length); at != std::string_view::npos && !digests.empty();
       at = value.find(length, at + 1))
    digests.erase(value.substr(at + 1, blob_digest_bytes));
}

} // namespace reeve
