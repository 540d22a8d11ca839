#include "actors/cluster/far_watches.hpp"

namespace reeve {

std::shared_ptr<void> far_watches::add(const run_id& run, const run_watcher& watcher) {
  auto handles = std::pair{near_->add(run, watcher), far_->add(run, watcher)};
  others_->link.post([this, run] {
    auto& wanted = interests_[run];
    ++wanted.watches;
    follow(run, wanted);
  });
  return {nullptr, [this, run, handles = std::move(handles),
                    alive = std::weak_ptr{alive_}](void* /*nothing*/) mutable {
            handles = {};
            if (alive.lock())
              others_->link.post([this, run] { drop(run); });
          }};
}

void far_watches::follow_owners() {
  for (auto& [run, wanted] : interests_)
    follow(run, wanted);
}

void far_watches::follow(const run_id& run, interest& wanted) {
  const auto shard = shard_of(home_of(run.automation));
  const auto* owner = others_->reachable_owner(shard);
  const auto peer = owner == nullptr ? std::string{} : *owner;
  const auto epoch = others_->cluster.shards.at(shard).epoch;
  if (wanted.peer == peer && wanted.epoch == epoch)
    return;
  if (wanted.peer != peer)
    others_->board.tell(wanted.peer, wire::unwatch{run});
  wanted.peer = peer;
  wanted.epoch = epoch;
  // Either way the run may have changed while nobody listened.
  if (peer.empty())
    return far_->tell(run);
  others_->board.ask(peer, wire::watch{run}, std::chrono::seconds{5},
                     [this, run](const wire::reply& /*given*/) { far_->tell(run); });
}

void far_watches::drop(const run_id& run) {
  if (--interests_.at(run).watches == 0)
    others_->board.tell(interests_.extract(run).mapped().peer, wire::unwatch{run});
}

void far_watches::part_from(const std::string& peer) {
  served_.erase(peer);
}

void far_watches::serve(const std::string& peer, const wire::watch& asked) {
  const auto pass_on = [others = others_, peer](wire::request news) {
    others->link.post([others, peer, news = std::move(news)] { others->board.tell(peer, news); });
  };
  served_[peer][asked.run] = near_->add(
      asked.run, {[pass_on, run = asked.run] { pass_on(wire::run_changed{run}); },
                  [pass_on, run = asked.run](std::string_view step, std::string_view text) {
                    pass_on(wire::run_text{run, std::string{step}, std::string{text}});
                  }});
}

void far_watches::serve(const std::string& peer, const wire::unwatch& asked) {
  served_[peer].erase(asked.run);
}

void far_watches::serve(const std::string& /*peer*/, const wire::run_changed& told) {
  far_->tell(told.run);
}

void far_watches::serve(const std::string& /*peer*/, const wire::run_text& told) {
  far_->tell_text(told.run, told.step, told.text);
}

} // namespace reeve
