#include "tools/reeve/backup/store_filler.hpp"

#include "runtime/backup/filling.hpp"
#include "runtime/backup/row_reading.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/records/keys.hpp"

#include <fmt/core.h>

#include <numeric>
#include <set>

namespace reeve {
namespace {

constexpr std::size_t bytes_per_commit = 2 * limits::megabyte;

void expect_empty(store& target) {
  target.dump(
      [](std::string_view /*key*/, std::string_view /*value*/, instant /*expires_at*/) {
        throw std::runtime_error{
            "the store is not empty, and nothing is ever overwritten; name a new "
            "data folder or database"};
      },
      {});
}

} // namespace

store_filler::store_filler(store& target, const std::filesystem::path& files, source origin)
    : target_(target), origin_(origin), mark_{files} {
  const auto earlier = load<filling_record>(target, keys::filling());
  if (!earlier)
    expect_empty(target);
  const bool holds_own_files = earlier && earlier->files == files;
  if (!files.empty() && !holds_own_files && holds_files(files))
    throw std::runtime_error{fmt::format(
        "{} already holds a Library or working directories; name a new folder with --files",
        files.string())};
  take_all_shards();
  if (earlier)
    clear_earlier_try();
  pending_[0].rows[keys::filling()] = {encode(mark_)};
  commit();
  if (files.empty())
    return;
  clear_files(files);
  files_.emplace(files);
}

void store_filler::clear_earlier_try() {
  std::set<std::string> families;
  target_.dump([&](std::string_view key, std::string_view /*value*/,
                   instant /*expires_at*/) { families.emplace(key.substr(0, 2)); },
               {});
  for (const auto& prefix : families)
    pending_[static_cast<shard_id>(prefix.front())].erased_ranges.push_back(
        key_range::with_prefix(prefix));
}

void store_filler::take(archive::entry&& next) {
  std::visit(overloaded{[this](archive::stored_row& row) { take_row(std::move(row)); },
                        [this](archive::blob& first) {
                          blob_.emplace(blob_id{std::move(first.digest), first.size});
                          draft_ = target_.blobs().draft();
                        },
                        [this](archive::blob_piece& piece) { take_piece(piece); },
                        [this](auto& other) {
                          if constexpr (requires { files_->take(other); })
                            files_.value().take(other);
                        }},
             next);
}

void store_filler::take_row(archive::stored_row row) {
  if (!is_storable(row.key) || row.key == keys::filling())
    throw archive::unusable{"is damaged: it holds a row that no finished store has"};
  try {
    latest_epoch_ = std::max(latest_epoch_, epoch_named_in(row.key, row.value));
    if (origin_ == source::backup && mark_as_restored(row.key, row.value))
      ++unfinished_runs_;
  } catch (const unreadable_row&) { // NOLINT(bugprone-empty-catch)
    // One damaged run must not cost all the others. It stays as it is, and `verify` names it.
  }
  pending_bytes_ += row.key.size() + row.value.size();
  auto& batch = pending_[static_cast<shard_id>(row.key.front())];
  auto blobs = blobs_named_in(row.key, row.value);
  batch.rows[std::move(row.key)] = {std::move(row.value), row.expires_at, std::move(blobs)};
  if (pending_bytes_ >= bytes_per_commit)
    commit();
}

/// A blob that was damaged in the old store is not kept, and `verify` names it.
void store_filler::take_piece(const archive::blob_piece& next) {
  if (!blob_)
    throw archive::unusable{"is damaged: it holds a piece of no blob"};
  draft_->append(next.bytes);
  if (!blob_->add(next.bytes))
    return;
  draft_->keep(blob_->name());
  blob_.reset();
}

void store_filler::flush() {
  commit();
  if (files_)
    files_->finish();
}

void store_filler::finish() {
  flush();
  // If another filler had begun, its rows would be mistaken for this one's once the epochs are
  // taken again.
  pending_[0].rows[keys::filling()] = {encode(mark_)};
  commit();
  target_.raise_epochs(latest_epoch_);
  take_all_shards();
  pending_[0].rows[keys::filling()] = {};
  commit();
}

void store_filler::take_all_shards() {
  std::array<shard_id, shard_count> all{};
  std::iota(all.begin(), all.end(), shard_id{0});
  epochs_ = target_.take_shards(all);
}

void store_filler::commit() {
  std::vector<fenced_batch> batches;
  batches.reserve(pending_.size());
  for (const auto& [shard, changes] : pending_)
    batches.push_back({shard, epochs_.at(shard), &changes, true});
  if (!batches.empty() && target_.commit(batches) != commit_status::durable)
    throw std::runtime_error{"another process has taken the store over"};
  pending_.clear();
  pending_bytes_ = 0;
}

} // namespace reeve
