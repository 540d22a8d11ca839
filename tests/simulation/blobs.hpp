#pragma once

#include "storage/blob_store.hpp"
#include "tests/simulation/stage.hpp"

#include <map>
#include <memory>
#include <set>

namespace reeve::simulation {

struct disk;

/// What a disk knows of its blobs besides their bytes. Its methods are each one atomic write, and
/// throw `broken_promise` if a row is left naming a blob that is gone.
struct blob_uses {
  /// By key and digest.
  std::map<std::pair<std::string, std::string>, blob_use> all;
  std::shared_ptr<std::multiset<std::string>> pins = std::make_shared<std::multiset<std::string>>();
  std::uint64_t last_stamp = 0;

  [[nodiscard]] bool is_used(const std::string& digest) const;
  void add(const disk& shared, const std::string& key, const row_change& change);
  void forget(std::span<const blob_use> uses);
  /// Returns those that it spared.
  std::vector<std::string> remove(disk& shared, std::span<const std::string> digests) const;
};

/// Whether a blob is stored that no row names.
bool has_unnamed_blobs(const disk& shared);

/// One process's way to the blobs.
class faulty_blobs final : public blob_store {
public:
  faulty_blobs(stage& play, disk& shared) : play_(&play), disk_(&shared) {}

  blob_pin pin(std::span<const std::string> digests) override;
  std::vector<blob_id> lacking(std::span<const blob_id> blobs) override;
  std::unique_ptr<blob_draft> draft() override;
  void read(const blob_id& blob, std::uint64_t offset, std::size_t length,
            std::string& into) override;
  std::vector<blob_id> list(const std::string& after, std::size_t most) override;
  std::vector<blob_use> uses_in(const key_range& rows, std::size_t enough) override;
  std::vector<blob_use> uses_of(std::span<const std::string> digests,
                                std::size_t most_of_each) override;
  void forget(std::span<const blob_use> uses) override;
  std::vector<std::string> remove(std::span<const std::string> digests) override;

private:
  void perhaps_fail();
  /// Has the write arrive after others that were sent later, and throws.
  void perhaps_delay(std::function<void()> write);

  stage* play_;
  disk* disk_;
};

} // namespace reeve::simulation
