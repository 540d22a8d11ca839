#include "runtime/policy/fair_pool.hpp"

#include <algorithm>

namespace reeve {
namespace {

std::size_t share_of_rest(std::size_t whole, std::size_t held_by_others) {
  return (whole - std::min(held_by_others, whole)) * 7 / 8;
}

std::size_t amount_held(const auto& holders, const auto& holder) {
  const auto found = holders.find(holder);
  return found == holders.end() ? 0 : found->second;
}

void lower_amount_held(auto& holders, const auto& holder, std::size_t amount) {
  const auto found = holders.find(holder);
  found->second -= amount;
  if (found->second == 0)
    holders.erase(found);
}

} // namespace

std::size_t fair_pool::share_of_workspace(std::size_t held) const {
  return share_of_rest(capacity_, total_ - held);
}

bool fair_pool::has_room(workspace_id workspace) const {
  const auto held = amount_held(by_workspace_, workspace);
  return held == 0 ? total_ < capacity_ + slack_ : held < share_of_workspace(held);
}

bool fair_pool::has_room(const work_owner& owner, std::size_t amount) const {
  if (amount == 0)
    return true;
  const auto own = amount_held(by_owner_, owner);
  if (own == 0)
    return has_room(owner.workspace);
  const auto in_workspace = amount_held(by_workspace_, owner.workspace);
  return own + amount <= share_of_rest(share_of_workspace(in_workspace), in_workspace - own);
}

void fair_pool::take(const work_owner& owner, std::size_t amount) {
  if (amount == 0)
    return;
  total_ += amount;
  by_workspace_[owner.workspace] += amount;
  by_owner_[owner] += amount;
}

void fair_pool::give_back(const work_owner& owner, std::size_t amount) {
  if (amount == 0)
    return;
  total_ -= amount;
  lower_amount_held(by_workspace_, owner.workspace, amount);
  lower_amount_held(by_owner_, owner, amount);
}

} // namespace reeve
