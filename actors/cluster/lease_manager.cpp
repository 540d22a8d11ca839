#include "actors/cluster/lease_manager.hpp"

#include <spdlog/spdlog.h>

namespace reeve {
namespace {

using namespace std::chrono_literals;

constexpr duration between_renewals = 1s;
/// The pause after a failed round, and between rounds while shards have no owner.
constexpr duration between_tries = 200ms;
constexpr duration between_looks_at_handovers = 5ms;

} // namespace

lease_manager::lease_manager(postgres_leases& leases, cluster_member self, shard_host& host,
                             workspace_cache_feed feed, listener told)
    : leases_(&leases), self_(std::move(self)), host_(&host), feed_(std::move(feed)),
      told_(std::move(told)) {}

void lease_manager::start() {
  round();
  thread_ = std::jthread{[this](const std::stop_token& stop) { work_until(stop); }};
}

void lease_manager::stop() {
  thread_ = {};
}

void lease_manager::refresh(std::function<void()> then) {
  const std::lock_guard lock{mutex_};
  if (then)
    waiting_.push_back(std::move(then));
  round_wanted_ = true;
  wake_.notify_one();
}

void lease_manager::set_reachable(const std::string& process, bool is_reachable) {
  {
    const std::lock_guard lock{mutex_};
    if (is_reachable)
      reachable_.insert(process);
    else
      reachable_.erase(process);
  }
  refresh();
}

void lease_manager::set_draining(std::string id, bool draining,
                                 std::function<void(response_code)> done) {
  {
    const std::lock_guard lock{mutex_};
    orders_.push_back({std::move(id), draining, std::move(done)});
  }
  refresh();
}

void lease_manager::begin_leaving() {
  leaving_ = true;
  refresh();
}

void lease_manager::work_until(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "reeve-leases");
  auto next_round = clock::now() + between_tries;
  while (!stop.stop_requested()) {
    std::unique_lock lock{mutex_};
    wake_.wait_until(lock, stop,
                     handovers_.is_busy() ? clock::now() + between_looks_at_handovers : next_round,
                     [this] { return round_wanted_ && !is_failing_; });
    const bool is_wanted = std::exchange(round_wanted_, false) && !is_failing_;
    lock.unlock();
    if ((handovers_.advance() || is_wanted || clock::now() >= next_round) && !stop.stop_requested())
      next_round = try_round() ? renewed_at_ + between_renewals : clock::now() + between_tries;
  }
}

bool lease_manager::try_round() {
  std::unique_lock lock{mutex_};
  auto waiting = std::exchange(waiting_, {});
  const auto orders = std::exchange(orders_, {});
  lock.unlock();
  for (const auto& order : orders)
    order.done(carry_out(order));
  try {
    const bool is_stable = round();
    if (std::exchange(is_failing_, false))
      spdlog::info("the lease is renewed again");
    for (const auto& then : waiting)
      then();
    return is_stable;
  } catch (const std::runtime_error& failure) {
    if (!std::exchange(is_failing_, true))
      spdlog::error("the lease cannot be renewed: {}", failure.what());
    if (leaving_)
      handovers_.only_drain();
    handed_over_ = leaving_.load();
    lock.lock();
    std::ranges::move(waiting, std::back_inserter(waiting_));
    return false;
  }
}

response_code lease_manager::carry_out(const drain_order& order) {
  try {
    const auto cluster = leases_->look();
    if (cluster.find(order.id) == nullptr)
      return response_code::not_found;
    if (order.draining && !cluster.has_other_ready(order.id))
      return response_code::conflict;
    leases_->set_draining(order.id, order.draining);
    return response_code::ok;
  } catch (const store_failure&) {
    return response_code::unavailable;
  }
}

bool lease_manager::round() {
  const bool leaving = leaving_;
  keep_lease();
  if (leaving && !draining_) {
    leases_->set_draining(self_.id, true);
    has_news_ = true;
  }
  auto cluster = leases_->look();
  const auto* listed = cluster.find(self_.id);
  if (listed == nullptr || listed->process != self_.process) {
    current_until_ = clock::time_point{};
    renewed_at_ = {};
    lose_shards({});
    host_->cut_calls();
    throw store_failure{"another process has this node's place; do two use copies of one data "
                        "folder?"};
  }
  draining_ = self_.draining = listed->draining;
  lose_shards(cluster);

  std::unique_lock lock{mutex_};
  const auto reachable = reachable_;
  lock.unlock();
  // When all nodes stop at once, one that still has calls needs a shard to store their outcomes.
  const bool takes_none = leaving && (cluster.has_other_ready(self_.id) || !host_->has_calls());
  const auto share = takes_none ? 0 : fair_share(cluster, self_.id, reachable);
  // This comes before the release, so that no shard's next owner can miss it.
  if (const auto carried = host_->carried(); carried != listed->carried)
    leases_->set_carried(self_, carried);
  const bool released = release_idle_leases(cluster);
  if (take_share(cluster, share, released) || released) {
    has_news_ = true;
    cluster = leases_->look();
  }
  learn_workspaces(cluster);
  current_until_ = renewed_at_ + trust_time;
  host_->learn_carried(cluster.carried());
  open_taken(cluster, reachable);

  has_successors_ = cluster.has_other_ready(self_.id);
  if (leaving && !has_successors_)
    handovers_.only_drain();
  else
    handovers_.aim_at(share);
  handed_over_ = leaving && (!has_successors_ || cluster.shards_of(self_.id) == 0);
  told_(cluster, std::exchange(has_news_, false));
  return cluster.shards_of({}) == 0;
}

void lease_manager::keep_lease() {
  const auto now = clock::now();
  if (now < renewed_at_ + between_renewals)
    return;
  if (!leases_->renew(self_)) {
    current_until_ = clock::time_point{};
    spdlog::warn("this node's lease ran out, so it joins the cluster anew");
    lose_shards({});
    host_->cut_calls();
    leases_->rejoin(self_);
    has_news_ = true;
  }
  renewed_at_ = now;
}

void lease_manager::lose_shards(const membership& cluster) {
  for (shard_id shard = 0; shard < shard_count; ++shard) {
    const auto& lease = cluster.shards.at(shard);
    if (const auto epoch = host_->slot(shard).epoch.load();
        lease.owner != self_.id || lease.epoch != epoch)
      host_->lose(shard, epoch, "its lease has gone");
  }
}

/// Releases the leases of shards that were handed over or lost, or that this node seemed to fail to
/// take.
bool lease_manager::release_idle_leases(const membership& cluster) {
  std::vector<shard_id> idle;
  for (shard_id shard = 0; shard < shard_count; ++shard)
    if (cluster.shards.at(shard).owner == self_.id && host_->slot(shard).phase == shard_phase::away)
      idle.push_back(shard);
  if (!idle.empty())
    leases_->release(self_, idle);
  return !idle.empty();
}

bool lease_manager::take_share(const membership& cluster, std::size_t share, bool released) {
  std::size_t held = 0;
  for (shard_id shard = 0; shard < shard_count; ++shard) {
    // Taking shards now could give the node the very shard that is still ending.
    if (host_->slot(shard).phase == shard_phase::ending)
      return false;
    held += host_->slot(shard).is_held() ? 1 : 0;
  }
  return held < share && (released || cluster.shards_of({}) > 0) &&
         leases_->take(self_, share - held);
}

void lease_manager::learn_workspaces(const membership& cluster) {
  std::vector<shard_id> changed;
  for (shard_id shard = 0; shard < shard_count; ++shard)
    if (cluster.shards.at(shard).workspace_cache_version != workspace_cache_versions_.at(shard))
      changed.push_back(shard);
  feed_.reload(changed);
  for (const auto shard : changed)
    workspace_cache_versions_.at(shard) = cluster.shards.at(shard).workspace_cache_version;
}

void lease_manager::open_taken(const membership& cluster, const std::set<std::string>& reachable) {
  std::map<shard_id, std::uint64_t> epochs;
  for (shard_id shard = 0; shard < shard_count; ++shard) {
    const auto& lease = cluster.shards.at(shard);
    const auto& slot = host_->slot(shard);
    if (lease.owner == self_.id && slot.phase == shard_phase::away && lease.epoch > slot.epoch)
      epochs[shard] = lease.epoch;
  }
  if (epochs.empty())
    return;
  // While any node was up, a schedule slot that passed during a handover or a takeover does not
  // count as missed.
  auto since = self_.started_at;
  for (const auto& member : cluster.members)
    if (reachable.contains(member.process))
      since = std::min(since, member.started_at);
  host_->open(epochs, since);
  spdlog::info("took {} shards, and now has {}", epochs.size(), cluster.shards_of(self_.id));
}

} // namespace reeve
