#include "runtime/policy/call_pools.hpp"

#include "runtime/base/limits.hpp"

#include <utility>

namespace reeve {

call_ticket::~call_ticket() {
  pools_->give_back(owner_, needs_);
}

bool call_ticket::covers(const call_needs& wanted) const {
  // A request is rendered anew in its turn, and may have grown a little.
  return wanted.destination == needs_.destination &&
         wanted.bytes <= needs_.bytes + needs_.bytes / 16;
}

call_pools::call_pools(std::size_t most_calls, std::size_t request_bytes)
    : calls_(most_calls), bytes_(request_bytes, limits::body_bytes) {}

ticket_ptr call_pools::claim(const work_owner& owner, const call_needs& needs) {
  const std::lock_guard lock{mutex_};
  auto& at = destination_for(needs);
  // Room that a waiting run could use was given to it, so this passes nobody. Only a large request
  // could wait for ever while the smaller ones of its own automation kept taking the room.
  const bool would_pass = needs.bytes > 0 && wanting_bytes_.contains(owner.automation);
  if (!would_pass && has_room(at, owner, needs))
    return issue(at, owner, needs);
  forget_if_unused(needs.destination);
  return nullptr;
}

void call_pools::wait_in_line(const run_id& run, const work_owner& owner, call_needs needs) {
  std::unique_lock lock{mutex_};
  if (!waiting_.emplace(run, place{++last_number_, needs.bytes > 0}).second)
    return;
  ++waiting_by_automation_[run.owner()];
  if (needs.bytes > 0)
    ++wanting_bytes_[run.owner()];
  has_waiters_ = true;
  auto& at = destination_for(needs);
  if (at.line.empty())
    lines_.push_back(needs.destination);
  at.line.push(owner, {run, last_number_, std::move(needs)});
  // Room may have come free since the run's decision found none.
  hand_out_turns(lock);
}

void call_pools::leave_line(const run_id& run) {
  if (!has_waiters_)
    return;
  const std::lock_guard lock{mutex_};
  stop_waiting(run);
}

void call_pools::clear_line(shard_id shard) {
  const std::lock_guard lock{mutex_};
  for (auto next = waiting_.begin(); next != waiting_.end();)
    if (const auto run = (next++)->first; shard_of(home_of(run.automation)) == shard)
      stop_waiting(run);
}

bool call_pools::is_in_line(const run_id& run) const {
  const std::lock_guard lock{mutex_};
  return waiting_.contains(run);
}

std::size_t call_pools::runs_waiting(automation_id automation) const {
  if (!has_waiters_)
    return 0;
  const std::lock_guard lock{mutex_};
  const auto found = waiting_by_automation_.find(automation);
  return found == waiting_by_automation_.end() ? 0 : found->second;
}

std::shared_ptr<void> call_pools::on_turn(turn_handler handler) {
  const std::lock_guard lock{handler_mutex_};
  handler_ = std::move(handler);
  return {this, [self = shared_from_this()](void* /*pools*/) {
            const std::lock_guard ending{self->handler_mutex_};
            self->handler_ = {};
          }};
}

void call_pools::give_back(const work_owner& owner, const call_needs& needs) {
  std::unique_lock lock{mutex_};
  calls_.give_back(owner, 1);
  bytes_.give_back(owner, needs.bytes);
  destination_for(needs).places.give_back(owner, 1);
  forget_if_unused(needs.destination);
  hand_out_turns(lock);
}

void call_pools::hand_out_turns(std::unique_lock<std::mutex>& lock) {
  grant_what_fits();
  // A ticket that the handler drops leads back here, so only the first to come hands them out.
  if (std::exchange(is_handing_out_, true))
    return;
  while (!granted_.empty()) {
    auto turns = std::exchange(granted_, {});
    lock.unlock();
    {
      const std::lock_guard handling{handler_mutex_};
      for (auto& [run, ticket] : turns)
        if (handler_)
          handler_(run, std::move(ticket));
    }
    turns.clear();
    lock.lock();
  }
  is_handing_out_ = false;
}

call_pools::destination& call_pools::destination_for(const call_needs& needs) {
  return destinations_.try_emplace(needs.destination, needs.most_at_destination).first->second;
}

void call_pools::forget_if_unused(const std::string& name) {
  if (const auto found = destinations_.find(name);
      found->second.places.is_unused() && found->second.line.empty())
    destinations_.erase(found);
}

bool call_pools::has_room(const destination& at, const work_owner& owner,
                          const call_needs& needs) const {
  return at.places.has_room(owner, 1) && calls_.has_room(owner, 1) &&
         bytes_.has_room(owner, needs.bytes);
}

ticket_ptr call_pools::issue(destination& at, const work_owner& owner, call_needs needs) {
  at.places.take(owner, 1);
  calls_.take(owner, 1);
  bytes_.take(owner, needs.bytes);
  return std::make_shared<call_ticket>(shared_from_this(), owner, std::move(needs));
}

bool call_pools::is_waiting(const waiter& one) const {
  const auto found = waiting_.find(one.run);
  return found != waiting_.end() && found->second.number == one.number;
}

void call_pools::stop_waiting(const run_id& run) {
  const auto left = waiting_.extract(run);
  if (!left)
    return;
  const auto count_down = [&run](auto& counts) {
    if (--counts[run.owner()] == 0)
      counts.erase(run.owner());
  };
  count_down(waiting_by_automation_);
  if (left.mapped().wants_bytes)
    count_down(wanting_bytes_);
  has_waiters_ = !waiting_.empty();
}

bool call_pools::grant_next(destination& at) {
  // Thousands of one workspace's automations may be in line, so the workspace is tested once.
  std::optional<workspace_id> full;
  auto next = at.line.pop_where([&](const work_owner& owner, const waiter& first) {
    if (owner.workspace == full)
      return false;
    if (!at.places.has_room(owner.workspace) || !calls_.has_room(owner.workspace))
      full = owner.workspace;
    return !is_waiting(first) || has_room(at, owner, first.needs);
  });
  if (!next)
    return false;
  if (auto& [owner, first] = *next; is_waiting(first)) {
    stop_waiting(first.run);
    granted_.emplace_back(first.run, issue(at, owner, std::move(first.needs)));
  }
  return true;
}

void call_pools::grant_what_fits() {
  for (auto name = lines_.begin(); name != lines_.end();) {
    const auto current = name++;
    auto& at = destinations_.at(*current);
    if (!grant_next(at))
      continue;
    if (at.line.empty()) {
      forget_if_unused(*current);
      lines_.erase(current);
      continue;
    }
    lines_.splice(lines_.end(), lines_, current);
    if (name == lines_.end())
      name = current;
  }
}

} // namespace reeve
