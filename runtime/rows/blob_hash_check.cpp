#include "runtime/rows/blob_hash_check.hpp"

#include "runtime/rows/codec.hpp"

#include <utility>

namespace reeve {

void blob_hash_check::add(const blob_id& blob, std::uint64_t offset, std::string_view part) {
  // A read of a whole blob has been checked by the store.
  if (part.size() == blob.size)
    return;
  hash_.add(part);
  if (offset + part.size() == blob.size && std::exchange(hash_, {}).finish() != blob.digest)
    throw unreadable_row{"the stored blob " + to_hex(blob.digest) + " is damaged"};
}

} // namespace reeve
