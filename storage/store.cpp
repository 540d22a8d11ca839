#include "storage/store.hpp"

#include "runtime/base/digest.hpp"
#include "storage/blob_store.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {

std::string too_new(std::uint64_t version) {
  return fmt::format("it has format {}, and this Reeve reads up to {}; use a newer Reeve", version,
                     store_version);
}

blob_pin store::write_blobs(const new_blobs& made) {
  std::vector<blob_id> names;
  for (const auto& [name, content] : made)
    names.push_back(name);
  for (const auto& name : blobs().lacking(names)) {
    const auto draft = blobs().draft();
    draft->append(made.at(name).bytes);
    draft->keep(name);
  }
  return {};
}

void store::read_blob(const blob_id& blob, std::uint64_t offset, std::size_t length,
                      std::string& into) {
  offset = std::min(offset, blob.size);
  length = std::min<std::uint64_t>(length, blob.size - offset);
  const auto start = into.size();
  blobs().read(blob, offset, length, into);
  if (length == blob.size && sha256(std::string_view{into}.substr(start)) != blob.digest)
    fail_to_read(blob, "is damaged");
}

} // namespace reeve
