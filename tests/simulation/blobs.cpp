#include "tests/simulation/blobs.hpp"

#include "runtime/base/digest.hpp"
#include "tests/simulation/disk.hpp"

#include <algorithm>

namespace reeve::simulation {
namespace {

class string_draft final : public blob_draft {
public:
  explicit string_draft(std::map<blob_id, std::string>& stored) : stored_(&stored) {}
  void append(std::string_view bytes) override { bytes_ += bytes; }
  void keep(const blob_id& name) override { (*stored_)[name] = std::move(bytes_); }

private:
  std::map<blob_id, std::string>* stored_;
  std::string bytes_;
};

std::set<std::string> named_on(const disk& shared) {
  std::set<std::string> named;
  for (const auto& [key, change] : shared.rows.all())
    for (const auto& blob : change.blobs)
      named.insert(blob.digest);
  return named;
}

} // namespace

bool blob_uses::is_used(const std::string& digest) const {
  return std::ranges::any_of(all, [&](const auto& use) { return use.second.digest == digest; });
}

void blob_uses::add(const disk& shared, const std::string& key, const row_change& change) {
  for (const auto& blob : change.blobs) {
    require(shared.rows.blobs.contains(blob), "lost: row {} names a blob that is gone",
            to_hex(key));
    all[{key, blob.digest}] = {key, blob.digest, change.expires_at, ++last_stamp};
  }
}

void blob_uses::forget(std::span<const blob_use> uses) {
  for (const auto& use : uses)
    if (const auto found = all.find({use.key, use.digest});
        found != all.end() && found->second.stamp == use.stamp)
      all.erase(found);
}

std::vector<std::string> blob_uses::remove(disk& shared,
                                           std::span<const std::string> digests) const {
  const auto named = named_on(shared);
  std::vector<std::string> spared;
  for (const auto& digest : digests) {
    if (is_used(digest) || pins->contains(digest)) {
      spared.push_back(digest);
      continue;
    }
    require(!named.contains(digest), "lost: a blob was swept while a row named it");
    std::erase_if(shared.rows.blobs, [&](const auto& one) { return one.first.digest == digest; });
  }
  return spared;
}

bool has_unnamed_blobs(const disk& shared) {
  const auto named = named_on(shared);
  return std::ranges::any_of(shared.rows.blobs,
                             [&](const auto& one) { return !named.contains(one.first.digest); });
}

void faulty_blobs::perhaps_fail() {
  if (play_->strikes("failed call for blobs", 4 * disk_->odds_of_fault))
    throw store_failure{"the connection broke"};
}

void faulty_blobs::perhaps_delay(std::function<void()> write) {
  if (!play_->strikes("late write of the sweep", 4))
    return;
  play_->after(play_->up_to(20s), std::move(write));
  throw store_failure{"the connection broke"};
}

blob_pin faulty_blobs::pin(std::span<const std::string> digests) {
  perhaps_fail();
  if (disk_->flaw == defect::no_check_of_blobs ||
      (disk_->pins_may_lapse && play_->strikes("pin that lapsed", 4)))
    return {};
  const auto& pins = disk_->uses.pins;
  pins->insert(digests.begin(), digests.end());
  return {pins.get(), [pins, own = std::vector(digests.begin(), digests.end())](void* /*pins*/) {
            for (const auto& digest : own)
              pins->erase(pins->find(digest));
          }};
}

std::vector<blob_id> faulty_blobs::lacking(std::span<const blob_id> blobs) {
  perhaps_fail();
  std::vector<blob_id> absent;
  for (const auto& blob : blobs)
    if (!disk_->rows.blobs.contains(blob))
      absent.push_back(blob);
  return absent;
}

std::unique_ptr<blob_draft> faulty_blobs::draft() {
  perhaps_fail();
  return std::make_unique<string_draft>(disk_->rows.blobs);
}

void faulty_blobs::read(const blob_id& blob, std::uint64_t offset, std::size_t length,
                        std::string& into) {
  perhaps_fail();
  disk_->rows.read_blob(blob, offset, length, into);
}

std::vector<blob_id> faulty_blobs::list(const std::string& after, std::size_t most) {
  perhaps_fail();
  std::vector<blob_id> listed;
  for (const auto& [blob, bytes] : disk_->rows.blobs)
    if (blob.digest > after && listed.size() < most)
      listed.push_back(blob);
  return listed;
}

std::vector<blob_use> faulty_blobs::uses_in(const key_range& rows, std::size_t enough) {
  perhaps_fail();
  const auto& all = disk_->uses.all;
  std::vector<blob_use> uses;
  for (auto at = all.lower_bound({rows.first, ""}); at != all.end(); ++at) {
    const auto& use = at->second;
    if (use.key >= rows.end || (uses.size() >= enough && use.key != uses.back().key))
      break;
    uses.push_back(use);
  }
  return uses;
}

std::vector<blob_use> faulty_blobs::uses_of(std::span<const std::string> digests,
                                            std::size_t most_of_each) {
  perhaps_fail();
  std::map<std::string_view, std::size_t> left;
  for (const auto& digest : digests)
    left[digest] = most_of_each;
  std::vector<blob_use> uses;
  for (const auto& [place, use] : disk_->uses.all)
    if (const auto found = left.find(use.digest); found != left.end() && found->second > 0) {
      --found->second;
      uses.push_back(use);
    }
  return uses;
}

void faulty_blobs::forget(std::span<const blob_use> uses) {
  perhaps_delay(
      [shared = disk_, own = std::vector(uses.begin(), uses.end())] { shared->uses.forget(own); });
  disk_->uses.forget(uses);
}

std::vector<std::string> faulty_blobs::remove(std::span<const std::string> digests) {
  perhaps_delay([shared = disk_, own = std::vector(digests.begin(), digests.end())] {
    shared->uses.remove(*shared, own);
  });
  auto spared = disk_->uses.remove(*disk_, digests);
  play_->note(spared.empty() ? "swept blob" : "blob that the sweep spared");
  return spared;
}

} // namespace reeve::simulation
