#pragma once

#include "runtime/model/ids.hpp"

#include <algorithm>
#include <deque>
#include <list>
#include <optional>

namespace reeve {

/// Whose share of a pool some work counts against. Either part is zero if it is not known.
struct work_owner {
  workspace_id workspace{};
  automation_id automation{};

  auto operator<=>(const work_owner&) const = default;
};

/// Workspaces take turns, and so do the automations within one. Each automation's items keep their
/// order.
template <class Item>
class fair_queue {
public:
  [[nodiscard]] bool empty() const { return workspaces_.empty(); }

  void push(const work_owner& owner, Item item) {
    line_of(line_of(workspaces_, owner.workspace), owner.automation).push_back(std::move(item));
  }

  /// The next item whose owner passes the test. Owners that fail it keep their places.
  template <class Test>
  std::optional<std::pair<work_owner, Item>> pop(Test may_go) {
    return pop_where([&](const work_owner& owner, const Item& /*first*/) { return may_go(owner); });
  }

  /// The same with a test that also sees the owner's first item.
  template <class Test>
  std::optional<std::pair<work_owner, Item>> pop_where(Test may_go) {
    for (auto workspace = workspaces_.begin(); workspace != workspaces_.end(); ++workspace) {
      auto& automations = workspace->second;
      const auto next = std::ranges::find_if(automations, [&](const auto& automation) {
        return may_go(work_owner{workspace->first, automation.first}, automation.second.front());
      });
      if (next == automations.end())
        continue;
      std::pair taken{work_owner{workspace->first, next->first}, std::move(next->second.front())};
      next->second.pop_front();
      send_to_back(automations, next);
      send_to_back(workspaces_, workspace);
      return taken;
    }
    return std::nullopt;
  }

private:
  template <class Id, class Line>
  using lines = std::list<std::pair<Id, Line>>;

  template <class Id, class Line>
  static Line& line_of(lines<Id, Line>& all, Id id) {
    const auto found = std::ranges::find(all, id, &std::pair<Id, Line>::first);
    return found != all.end() ? found->second : all.emplace_back(id, Line{}).second;
  }

  static void send_to_back(auto& all, auto line) {
    if (line->second.empty())
      all.erase(line);
    else
      all.splice(all.end(), all, line);
  }

  lines<workspace_id, lines<automation_id, std::deque<Item>>> workspaces_;
};

} // namespace reeve
