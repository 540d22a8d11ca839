#pragma once

#include "runtime/records/keys.hpp"
#include "runtime/rows/codec.hpp"

namespace reeve::test {

/// Rows with no disk. Like a real store, it may keep an expired one.
class memory_rows final : public row_source {
public:
  std::map<blob_id, std::string> blobs;

  std::optional<std::string> get(const std::string& key) override {
    const auto found = rows_.find(key);
    return found == rows_.end() ? std::nullopt : found->second.value;
  }

  std::vector<row> scan(const scan_request& wanted) override {
    auto first = rows_.lower_bound(wanted.range.first);
    auto end = rows_.lower_bound(wanted.range.end);
    std::vector<row> found;
    while (first != end && found.size() < wanted.limit) {
      const auto& [key, change] = wanted.backwards ? *--end : *first++;
      found.push_back({key, *change.value});
    }
    return found;
  }

  void read_blob(const blob_id& blob, std::uint64_t offset, std::size_t length,
                 std::string& into) override {
    const auto found = blobs.find(blob);
    if (found == blobs.end())
      throw unreadable_row{"a stored blob is missing"};
    into.append(found->second, offset, length);
  }

  void apply(const write_batch& batch) {
    for (const auto& range : batch.erased_ranges)
      rows_.erase(rows_.lower_bound(range.first), rows_.lower_bound(range.end));
    for (const auto& [key, change] : batch.rows) {
      if (change.value)
        rows_[key] = change;
      else
        rows_.erase(key);
    }
  }

  [[nodiscard]] const std::map<std::string, row_change>& all() const { return rows_; }

  /// Of the rows that have not expired at `now`, but for the audit log, which nothing erases.
  [[nodiscard]] std::vector<std::string> live_keys(instant now) const {
    std::vector<std::string> keys;
    for (const auto& [key, change] : rows_)
      if (change.expires_at > now && keys::family_of(key) != keys::family::audit)
        keys.push_back(key);
    return keys;
  }

private:
  std::map<std::string, row_change> rows_;
};

} // namespace reeve::test
