#pragma once

#include "runtime/rows/large_text.hpp"

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>

namespace reeve::api {

/// The large texts that were made for replies, while their clients read them. When there is no room
/// the oldest are dropped, and made again if their readers go on, so a slow reader keeps nobody
/// waiting. Safe on any thread.
class held_texts {
public:
  /// The text lasts no longer than its ticket.
  using ticket = std::shared_ptr<large_text>;

  explicit held_texts(std::size_t most_bytes) : most_bytes_(most_bytes) {}

  [[nodiscard]] ticket hold(large_text text);
  /// Empty if it has been dropped.
  [[nodiscard]] large_text find(const ticket& held) const;

private:
  std::size_t most_bytes_;
  mutable std::mutex mutex_;
  std::list<std::weak_ptr<large_text>> newest_first_;
};

} // namespace reeve::api
