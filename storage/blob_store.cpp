#include "storage/blob_store.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/policy/disk_marks.hpp"
#include "storage/store.hpp"

#include <fmt/core.h>

namespace reeve {

void fail_to_read(const blob_id& blob, std::string_view problem) {
  throw unreadable_blob{fmt::format("the stored blob {} {}", to_hex(blob.digest), problem)};
}

void fail_for_lack_of_room() {
  throw no_room{"The store's disk is full, so a large value cannot be kept.", 0};
}

void fail_for_swept_blob() {
  throw store_failure{"a batch names a blob that was swept while it was being decided"};
}

} // namespace reeve
