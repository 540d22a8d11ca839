#pragma once

#include "runtime/base/json.hpp"

#include <functional>
#include <list>
#include <memory>
#include <mutex>

namespace reeve {

using shared_value = std::shared_ptr<const json::value>;

/// The large values that were last parsed from blobs, so that each item of a loop does not parse
/// them again. Safe on any thread.
class value_cache {
public:
  /// The latest value is kept even if it alone is larger than `most_bytes`.
  explicit value_cache(std::size_t most_bytes) : most_bytes_(most_bytes) {}

  /// `name` stands for the value's bytes, and for the way that they are read.
  shared_value get(const std::string& name, const std::function<json::value()>& parse);
  /// Null if it is not kept.
  shared_value find(const std::string& name);
  /// Drops the values that nobody has asked for since the last call. False once none is left.
  bool drop_unused();
  void clear() { shrink_to(0, 0); }

private:
  struct entry {
    std::string name;
    shared_value value;
    std::size_t bytes = 0;
    bool was_used = true;
  };

  void shrink_to(std::size_t bytes, std::size_t least_kept);

  std::size_t most_bytes_;
  std::mutex mutex_;
  std::list<entry> entries_; ///< The most recently used comes first.
  std::size_t bytes_ = 0;
};

} // namespace reeve
