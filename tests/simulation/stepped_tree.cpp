#include "tests/simulation/stepped_tree.hpp"

namespace reeve::simulation {

void stepped_tree::after(duration pause, std::function<void()> work) {
  play_->after(
      pause,
      [this, work = std::move(work)] {
        work();
        worked_();
      },
      within_);
}

void stepped_tree::route(message sent) {
  routed_(sent);
  const auto address = std::visit([](const auto& inner) { return actor_address{inner.to}; }, sent);
  auto& target = children_[address];
  if (!target.inside)
    target.inside.emplace(*around_, target.gauges, [this, address](decider_task task) {
      after(play_->delay(1ms), [this, address, task = std::move(task)] {
        // An actor that has abandoned a heavy decision may be gone before that ends.
        if (const auto found = children_.find(address); found != children_.end()) {
          task.run(*found->second.inside);
          release_if_idle(address);
        }
      });
    });
  ++target.gauges.sent;
  target.last_arrival = std::max(target.last_arrival, play_->elapsed() + play_->delay(1ms));
  after(target.last_arrival - play_->elapsed(),
        [this, &target, address, sent = std::move(sent)]() mutable {
          target.inside->take(std::move(sent));
          release_if_idle(address);
        });
}

void stepped_tree::release_if_idle(const actor_address& address) {
  const auto found = children_.find(address);
  if (const auto& gauges = found->second.gauges;
      gauges.mailbox() == 0 && gauges.state == actor_state::idle)
    children_.erase(found);
}

backlog_pump& stepped_tree::pump_of(shard_id shard) {
  const auto post_after = [this](duration pause, std::function<void()> work) {
    after(pause + play_->delay(1ms), std::move(work));
  };
  return pumps_
      .try_emplace(shard, *around_, shard, std::bind_front(post_after, duration{}), post_after)
      .first->second;
}

void stepped_tree::expect_timer(shard_id shard, instant due) {
  after(play_->delay(1ms), [this, shard, due] { pump_of(shard).expect_timer(due); });
}

void stepped_tree::read_backlog(shard_id shard) {
  after(play_->delay(1ms), [this, shard] { pump_of(shard).restart(); });
}

void stepped_tree::pass_on_heavy_decisions(shard_id shard) {
  std::vector<actor_address> busy;
  for (const auto& [address, one] : children_)
    if (shard_of(address) == shard && one.gauges.state == actor_state::deciding)
      busy.push_back(address);
  for (const auto& address : busy) {
    play_->note("heavy decision passed on");
    children_.at(address).inside->pass_on_heavy();
    release_if_idle(address);
  }
  worked_();
}

void stepped_tree::dismiss_children(shard_id shard) {
  std::erase_if(children_, [shard](const auto& one) {
    const bool goes = shard_of(one.first) == shard;
    require(!goes || one.second.gauges.mailbox() == 0, "an actor was dismissed with mail unread");
    return goes;
  });
}

void stepped_tree::run_later(duration pause, std::function<void()> work) {
  after(pause + play_->delay(1ms), std::move(work));
}

void stepped_tree::run_blocking(std::function<void()> work) {
  after(play_->delay(2ms), std::move(work));
}

void stepped_tree::run_heavy(work_tier /*tier*/, const work_owner& /*owner*/,
                             std::function<void()> work) {
  after(play_->delay(5ms), std::move(work));
}

std::size_t stepped_tree::children_of(shard_id shard) const {
  return std::ranges::count_if(children_,
                               [shard](const auto& one) { return shard_of(one.first) == shard; });
}

} // namespace reeve::simulation
