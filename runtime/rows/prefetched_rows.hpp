#pragma once

#include "runtime/rows/row.hpp"

namespace reeve {

/// Fetches rows together, for code that then gets them one by one. Any other row is read from the
/// source, which must outlive this. It sees no later write, so it is for one request only.
class prefetched_rows final : public row_source {
public:
  /// `get` also knows the rows that the scans find.
  prefetched_rows(row_source& from, const wanted_rows& wanted) : from_(&from) {
    auto fetched = from.fetch(wanted);
    values_ = std::move(fetched.values);
    for (auto& [request, rows] : fetched.scans)
      for (auto& [key, value] : rows)
        values_.emplace(std::move(key), std::move(value));
  }

  std::optional<std::string> get(const std::string& key) override {
    const auto found = values_.find(key);
    return found != values_.end() ? found->second : from_->get(key);
  }
  std::vector<row> scan(const scan_request& wanted) override { return from_->scan(wanted); }
  void read_blob(const blob_id& blob, std::uint64_t offset, std::size_t length,
                 std::string& into) override {
    from_->read_blob(blob, offset, length, into);
  }

private:
  row_source* from_;
  std::map<std::string, std::optional<std::string>> values_;
};

} // namespace reeve
