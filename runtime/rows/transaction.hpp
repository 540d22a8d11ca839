#pragma once

#include "runtime/rows/codec.hpp"

#include <exception>
#include <functional>

namespace reeve {

/// Thrown through a decision that needs rows which only a slow read can give. Whoever runs the
/// decision fetches them, and runs it again from the start.
struct missing_rows : std::exception, wanted_rows {};

/// One decision's view of its shard. It collects its writes into a batch, and waits only if asked.
/// `get` sees the decision's own writes, and earlier ones that are not yet durable. `scan` sees
/// earlier decisions only. Neither sees a range erased until that is durable.
class transaction final : public row_source {
public:
  using peek_function = std::function<peeked_row(const std::string& key)>;

  /// Both arguments must outlive the transaction.
  transaction(const peek_function& peek, const fetched_rows& fetched)
      : peek_(&peek), fetched_(&fetched) {}

  std::optional<std::string> get(const std::string& key) override;
  std::vector<row> scan(const scan_request& wanted) override;
  void read_blob(const blob_id& blob, std::uint64_t offset, std::size_t length,
                 std::string& into) override;

  /// From now on it waits for the keys that it lacks, and throws `missing_rows` only for a first
  /// scan. Blobs come from there too. Null undoes this.
  void wait_for(row_source* slow) { slow_rows_ = blobs_ = slow; }
  void read_blobs_from(row_source& source) { blobs_ = &source; }

  /// `put` moves each `large_text` of that size to blobs.
  void keep_in_blobs_from(std::size_t bytes) { least_blob_bytes_ = bytes; }
  /// Does that at once, so that copies of the text share the work.
  large_text to_blobs(const large_text& text) { return to_blobs(text, least_blob_bytes_); }
  large_text to_blobs(const large_text& text, std::size_t least);
  void add_blobs(const new_blobs& made) { made_.insert(made.begin(), made.end()); }
  /// The blobs that it has made and that its batch names. They must be stored before the batch.
  new_blobs take_new_blobs();
  [[nodiscard]] bool has_made(const blob_id& blob) const { return made_.contains(blob); }

  /// Asks for many rows at once, so that the decision starts over only once for all of them.
  std::vector<std::optional<std::string>> get_all(const std::vector<std::string>& keys);
  void prefetch(const std::vector<std::string>& keys) { get_all(keys); }
  void prefetch(const std::vector<scan_request>& scans);

  /// Says that no stored key has this prefix, so that reading one takes no slow read.
  void assume_unused(std::string prefix) { unused_prefix_ = std::move(prefix); }

  template <class Record>
  void put(std::string key, const Record& record, instant expires_at = never) {
    encoder out;
    out.cut_off = &made_;
    out.least_blob_bytes = least_blob_bytes_;
    out.write(record);
    put_change(std::move(key), {std::move(out.bytes), expires_at, std::move(out.named)});
  }
  void put_bytes(std::string key, std::string value, instant expires_at = never);
  void erase(std::string key);
  void erase(key_range range) { batch_.erased_ranges.push_back(std::move(range)); }

  [[nodiscard]] std::size_t bytes_written() const { return bytes_written_; }
  write_batch& batch() { return batch_; }

private:
  [[nodiscard]] peeked_row look_up(const std::string& key) const;
  void put_change(std::string key, row_change change);

  const peek_function* peek_;
  const fetched_rows* fetched_;
  row_source* slow_rows_ = nullptr;
  row_source* blobs_ = nullptr;
  fetched_rows waited_for_;
  new_blobs made_;
  std::size_t least_blob_bytes_ = std::numeric_limits<std::size_t>::max();
  write_batch batch_;
  std::string unused_prefix_;
  std::size_t bytes_written_ = 0;
};

/// As `load_existing`, for many rows.
template <class Record>
std::vector<Record> load_all_existing(transaction& rows, const std::vector<std::string>& keys) {
  std::vector<Record> records;
  records.reserve(keys.size());
  for (const auto& bytes : rows.get_all(keys))
    records.push_back(decode_existing<Record>(bytes));
  return records;
}

} // namespace reeve
