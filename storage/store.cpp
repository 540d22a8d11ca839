#include "storage/store.hpp"

#include "runtime/base/digest.hpp"
#include "storage/blob_store.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <set>

namespace reeve {
namespace {

/// A blob that is used and not stored is damage, which fails only whoever reads it.
void expect_unswept(blob_store& blobs, const std::set<blob_id>& copied,
                    std::span<const std::string> digests) {
  std::set<std::string> used;
  for (auto& use : blobs.uses_of(digests, 1))
    used.insert(std::move(use.digest));
  std::vector<blob_id> unused;
  std::ranges::copy_if(copied, std::back_inserter(unused),
                       [&](const blob_id& blob) { return !used.contains(blob.digest); });
  if (const auto swept = blobs.lacking(unused); !swept.empty())
    fail_to_read(swept.front(), "has been deleted");
}

blob_pin pin_and_write(blob_store& blobs, const new_blobs& made, const std::set<blob_id>& copied) {
  std::vector<std::string> digests;
  std::ranges::transform(copied, std::back_inserter(digests), &blob_id::digest);
  std::vector<blob_id> names;
  for (const auto& [name, content] : made) {
    names.push_back(name);
    digests.push_back(name.digest);
  }
  if (digests.empty())
    return {};
  auto pin = blobs.pin(digests);
  expect_unswept(blobs, copied, std::span{digests}.first(copied.size()));
  for (const auto& name : blobs.lacking(names)) {
    const auto draft = blobs.draft();
    draft->append(made.at(name).bytes);
    draft->keep(name);
    blobs.news.note_written(name.digest);
  }
  return pin;
}

} // namespace

std::string too_new(std::uint64_t version) {
  return fmt::format("it has format {}, and this Reeve reads up to {}; use a newer Reeve", version,
                     store_version);
}

blob_pin store::write_blobs(const new_blobs& made) {
  return pin_and_write(blobs(), made, {});
}

void store::write_blobs(const new_blobs& made, write_batch& naming) {
  std::set<blob_id> copied;
  for (const auto& [key, change] : naming.rows)
    for (const auto& blob : change.blobs)
      if (!made.contains(blob))
        copied.insert(blob);
  naming.pin = pin_and_write(blobs(), made, copied);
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
