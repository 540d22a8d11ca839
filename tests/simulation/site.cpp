#include "tests/simulation/site.hpp"

#include "tests/simulation/node.hpp"

namespace reeve::simulation {
namespace {

constexpr duration lease = 6s;
constexpr duration patience_with_peer = 12s;
constexpr duration largest_clock_step = 10min;
/// Three crashes make a suspect, two more may be forgotten for a slow reply, and three convict it.
/// One outcome may still be under way when the faults stop, and start the count anew.
constexpr std::size_t most_poisoned = 9;

} // namespace

site::site(stage& play, disk& shared, std::set<shard_id> shards, executor_maker make_executor)
    : play_(&play), disk_(&shared), shards_(std::move(shards)),
      make_executor_(std::move(make_executor)),
      // Some plays cross midnight.
      began_at_(*parse_time("2027-01-14T23:00:00Z") + play.up_to(2h)), nodes_(1 + play.below(3)) {
  for (std::size_t place = 0; place < nodes_.size(); ++place)
    start(place);
}

site::~site() = default;

void site::start(std::size_t place) {
  play_->trace("node {} starts", place);
  nodes_.at(place) = std::make_unique<node>(*this, place);
  tend_soon();
}

node* site::owner_of(shard_id shard) const {
  const auto found = leases_.find(shard);
  return found == leases_.end() ? nullptr : nodes_.at(found->second).get();
}

void site::send(message sent) {
  if (const auto& entry = play_->any_of(nodes_))
    entry->after(play_->delay(5ms), [&host = entry->host(), sent = std::move(sent)]() mutable {
      host.send(std::move(sent));
    });
}

void site::forward(node& from, message sent) {
  // The sender hears once: the reply, or else that there was none in time.
  const auto reply =
      std::make_shared<std::function<void(response)>>(std::move(envelope_of(sent).reply));
  const auto hear = [&from, life = from.life, reply](duration pause, response given) {
    if (life->is_alive)
      from.after(pause, [reply, given = std::move(given)] {
        if (*reply)
          std::exchange(*reply, {})(given);
      });
  };
  auto* owner = owner_of(shard_of(sent));
  if (owner == nullptr)
    return hear(500ms, unavailable());
  hear(patience_with_peer, unavailable(node_went_away));
  if (play_->strikes("message lost between nodes", 50))
    return;
  envelope_of(sent).reply = [this, hear](response given) {
    if (!play_->strikes("reply lost between nodes", 50))
      hear(play_->delay(2ms), std::move(given));
  };
  owner->after(play_->delay(2ms), [owner, hear, sent = std::move(sent)]() mutable {
    if (!owner->host().take(sent))
      hear(500ms, unavailable());
  });
}

void site::cause_fault() {
  const auto& victim = play_->any_of(nodes_);
  if (!victim || !victim->is_awake())
    return;
  switch (play_->below(6)) {
  case 0:
    play_->note("kill");
    return kill(*victim);
  case 1:
    return freeze(*victim);
  case 2:
    return hand_over();
  case 3:
    return stop(*victim);
  case 4:
    return fill_disk();
  default:
    play_->note("clock step");
    victim->clock_offset = play_->up_to(2 * largest_clock_step) - largest_clock_step;
    furthest_clock_ = largest_clock_step;
  }
}

void site::kill(node& victim) {
  const auto place = victim.place;
  play_->trace("node {} dies", place);
  if (victim.has_script_jobs())
    play_->note("script job that died with its node");
  victim.life->is_alive = false;
  std::erase_if(leases_, [place](const auto& held) { return held.second == place; });
  // Not just now, since the node may be in the middle of a commit.
  play_->after({}, [this, place] { nodes_.at(place).reset(); });
  play_->after(play_->up_to(play_->one_in(10) ? 3min : 3s), [this, place] { start(place); });
  tend_soon();
}

void site::poison(node& victim) {
  play_->note("node poisoned");
  require(play_->has_faults || ++poisoned_after_faults_ <= most_poisoned,
          "past a limit: one run keeps killing nodes");
  kill(victim);
}

/// As at the end of a drain. It may be killed before every outcome is stored.
void site::stop(node& victim) {
  play_->note(victim.host().has_calls() ? "stop that cuts a call" : "stop");
  victim.host().begin_stopping();
  victim.host().cut_calls();
  victim.after(play_->up_to(1s), [this, &victim] { kill(victim); });
}

void site::freeze(node& victim) {
  const auto span = play_->up_to(4 * lease);
  victim.life->frozen_until = play_->elapsed() + span;
  if (span <= lease)
    return play_->note("freeze");
  play_->note("freeze past the lease");
  play_->after(lease, [this, &victim] {
    victim.has_lease = false;
    std::erase_if(leases_, [&](const auto& held) { return held.second == victim.place; });
    tend_soon();
  });
  // For a moment after it wakes, it takes the shards for its own.
  victim.after(span + play_->up_to(1s), [this, &victim] {
    for (const auto shard : shards_)
      victim.host().lose(shard, victim.host().slot(shard).epoch, "its lease has gone");
    victim.host().cut_calls();
    victim.has_lease = true;
    tend_soon();
  });
}

void site::fill_disk() {
  play_->note("full disk");
  // It ends up below one mark or another, or with no byte left.
  const auto use = static_cast<disk_use>(play_->below(4));
  space_.free = free_space_kept(space_.total, use) * 9 / 10;
  play_->after(play_->up_to(20s), [this] { space_.free = space_.total; });
}

void site::hand_over() {
  auto shard = play_->any_of(shards_);
  for (const auto other : shards_)
    if (auto* owner = owner_of(other);
        owner != nullptr && owner->host().slot(other).calls.open() > 0 && play_->one_in(2))
      shard = other;
  auto* owner = owner_of(shard);
  if (owner == nullptr || !owner->is_awake())
    return;
  play_->note("handover");
  owner->host().drain(shard);
  owner->host().wind_down(shard, play_->one_in(2));
  tend_soon();
}

void site::tend_soon() {
  if (std::exchange(is_tending_planned_, true))
    return;
  play_->after(play_->up_to(400ms), [this] {
    is_tending_planned_ = false;
    for (const auto shard : shards_)
      if (!tend(shard))
        tend_soon();
    if (!tell_of_carried_calls())
      tend_soon();
  });
}

bool site::tell_of_carried_calls() {
  std::set<shard_epoch> all;
  for (const auto& one : nodes_)
    if (one && one->life->is_alive && one->has_lease)
      for (const auto epoch : one->host().carried())
        all.insert(epoch);
  for (const auto& one : nodes_)
    if (one && one->life->is_alive)
      one->host().learn_carried(all);
  return all.empty();
}

bool site::tend(shard_id shard) {
  bool is_stable = true;
  for (const auto& one : nodes_) {
    const auto phase = one ? one->host().slot(shard).phase.load() : shard_phase::away;
    if (phase == shard_phase::away || phase == shard_phase::serving)
      continue;
    is_stable = false;
    if (one->is_awake())
      one->host().wind_down(shard, play_->one_in(2));
  }
  if (auto* owner = owner_of(shard);
      owner != nullptr && owner->host().slot(shard).phase != shard_phase::away)
    return is_stable;
  leases_.erase(shard);
  tell_of_carried_calls();
  const auto& heir = play_->any_of(nodes_);
  if (!heir || !heir->is_awake() || !heir->has_lease ||
      heir->host().slot(shard).phase != shard_phase::away || !heir->open(shard))
    return false;
  play_->trace("node {} takes shard {}", heir->place, shard);
  if (heir->context().carried().includes_any_of(shard))
    play_->note("call that outlasts its shard's handover");
  leases_[shard] = heir->place;
  return is_stable;
}

std::int64_t site::days_shown() const {
  using std::chrono::days;
  return (floor<days>(now() + furthest_clock_) - floor<days>(began_at_ - furthest_clock_)).count() +
         1;
}

bool site::is_idle() const {
  return leases_.size() == shards_.size() && !is_tending_planned_ &&
         std::ranges::all_of(nodes_, [](const auto& one) { return one && one->is_idle(); });
}

std::size_t site::live_actors() const {
  std::size_t count = 0;
  for (const auto& one : nodes_)
    for (const auto shard : shards_)
      count += one->host().tree().children_of(shard);
  return count;
}

} // namespace reeve::simulation
