#include "runtime/backup/blob_entries.hpp"

#include "runtime/base/limits.hpp"

#include <algorithm>
#include <functional>

namespace reeve::archive {
namespace {

void pack_blob(const sink& take, const blob_id& name, const blob_reader& read) {
  take(blob{name.digest, name.size});
  arriving_blob whole{name};
  std::string problem = "it is damaged";
  for (std::uint64_t offset = 0; offset < name.size; offset += limits::megabyte) {
    blob_piece next;
    try {
      read(offset, std::min<std::uint64_t>(limits::megabyte, name.size - offset), next.bytes);
    } catch (const unreadable_row& failure) {
      problem = failure.what();
      break;
    }
    const bool is_sound = whole.add(next.bytes);
    take(std::move(next));
    if (is_sound)
      return;
  }
  take(left_out{"the blob " + to_hex(name.digest), std::move(problem)});
}

} // namespace

blob_visitor blob_packer(sink take) {
  return std::bind_front(pack_blob, std::move(take));
}

bool arriving_blob::add(std::string_view bytes) {
  size_ += bytes.size();
  if (bytes.empty() || size_ > name_.size)
    return false;
  hash_.add(bytes);
  return size_ == name_.size && hash_.finish() == name_.digest;
}

} // namespace reeve::archive
