#pragma once

#include "runtime/rows/transaction.hpp"

namespace reeve {

/// A decision's use of the rows that several actors change: state, and the keys of `once_by`. Its
/// host refuses the batch if another has changed a row that it read, and it is then made again.
struct shared_rows {
  /// Hashes of keys. Two that collide only cost a needless repetition.
  std::vector<std::size_t> read;
  std::vector<std::size_t> changed;

  [[nodiscard]] bool empty() const { return read.empty() && changed.empty(); }

  /// None also if the record has expired.
  template <class Record>
  std::optional<Record> load(transaction& rows, const std::string& key, instant now) {
    read.push_back(std::hash<std::string>{}(key));
    auto record = reeve::load<Record>(rows, key);
    return record && record->expires_at > now ? record : std::nullopt;
  }
  void put(transaction& rows, std::string key, const auto& record) {
    changed.push_back(std::hash<std::string>{}(key));
    rows.put(std::move(key), record, record.expires_at);
  }
  void erase(transaction& rows, std::string key) {
    changed.push_back(std::hash<std::string>{}(key));
    rows.erase(std::move(key));
  }
};

} // namespace reeve
