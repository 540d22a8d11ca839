#pragma once

#include "runtime/policy/fair_queue.hpp"

#include <cstddef>
#include <map>

namespace reeve {

/// Counts who holds how much of something scarce. A workspace may hold seven eighths of what other
/// workspaces leave, and an automation seven eighths of what its workspace's other automations
/// leave of that. So one that is alone gets most of the pool, a newcomer finds room at once, and
/// those that keep asking end up with equal parts.
class fair_pool {
public:
  /// A newcomer may take any amount while there is room, so that no amount is too large for ever.
  /// Since that can fill the pool, new workspaces are let in until it is over by `slack`.
  explicit fair_pool(std::size_t capacity, std::size_t slack = 0)
      : capacity_(capacity), slack_(slack) {}

  /// If not, none of its automations has room.
  [[nodiscard]] bool has_room(workspace_id workspace) const;
  [[nodiscard]] bool has_room(const work_owner& owner, std::size_t amount) const;
  [[nodiscard]] bool is_unused() const { return total_ == 0; }

  void take(const work_owner& owner, std::size_t amount);
  void give_back(const work_owner& owner, std::size_t amount);

private:
  [[nodiscard]] std::size_t share_of_workspace(std::size_t held) const;

  std::size_t capacity_;
  std::size_t slack_;
  std::size_t total_ = 0;
  std::map<workspace_id, std::size_t> by_workspace_;
  std::map<work_owner, std::size_t> by_owner_;
};

} // namespace reeve
