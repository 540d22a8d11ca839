#include "actors/shard_host.hpp"

#include "actors/backlog.hpp"
#include "runtime/base/limits.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

/// Past this many messages, an automation that has more than a few of them gets no new work.
constexpr std::size_t many_messages = 10'000;
constexpr std::size_t few_messages = 100;
/// All new work is refused once either of these limits is passed.
constexpr std::size_t most_messages = 30'000;
constexpr std::size_t most_pending_bytes = 256 * limits::megabyte;

constexpr std::chrono::seconds longest_stall{10};

} // namespace

response unavailable(std::string why) {
  return {.code = response_code::unavailable, .body = std::move(why)};
}

shard_host::shard_host(store& rows, node_context& node, executor& calls, neighbours& others,
                       const host_machinery& machinery)
    : rows_(&rows), node_(&node), calls_(&calls), others_(&others), clock_(machinery.clock),
      in_flight_(calls), peek_([this](const std::string& key) { return journal_.peek(key); }),
      tree_(machinery.make_tree(*this)),
      journal_(rows, std::bind_front(&shard_host::lose, this), machinery.journal_stepper) {}

void shard_host::stop() {
  for (auto& slot : slots_)
    slot.move(shard_phase::serving, shard_phase::draining);
  room_handler_.reset();
  in_flight_.close();
  tree_->stop();
  journal_.close();
}

void shard_host::open(const std::map<shard_id, std::uint64_t>& epochs, instant since) {
  std::vector<shard_id> shards;
  shards.reserve(epochs.size());
  for (const auto& [shard, epoch] : epochs)
    shards.push_back(shard);
  const auto outbox = undelivered_messages(*rows_, shards);
  for (const auto& [shard, epoch] : epochs) {
    auto& slot = slots_.at(shard);
    slot.epoch = epoch;
    slot.since = since;
    rows_->set_sole_writer(shard, true);
    // Runs that waited here under an earlier epoch may have gone on elsewhere since.
    node_->calls().clear_line(shard);
    slot.phase = shard_phase::opening;
  }
  // Outbox messages go before any new work, which would otherwise take an older run's place in a
  // thread's queue.
  for (const auto& posted : outbox)
    post(posted, hold_on(static_cast<shard_id>(keys::outbox(posted).front())));
  for (const auto shard : shards)
    if (slots_.at(shard).move(shard_phase::opening, shard_phase::serving))
      tree_->read_backlog(shard);
}

void shard_host::drain(shard_id shard) {
  slots_.at(shard).move(shard_phase::serving, shard_phase::draining);
}

void shard_host::wind_down(shard_id shard, bool is_patient) {
  auto& slot = slots_.at(shard);
  const bool waits_for_events = is_patient && slot.dispatches.open() > 0;
  if (!waits_for_events)
    slot.move(shard_phase::draining, shard_phase::closing);
  if (slot.phase == shard_phase::closing && !waits_for_events) {
    if (slot.under_way == 0 && slot.move(shard_phase::closing, shard_phase::ending))
      end_lease(shard);
    else if (!is_patient)
      tree_->pass_on_heavy_decisions(shard);
  }
  if (slot.phase != shard_phase::ending)
    return;
  // A call may be just starting for as long as anything is under way.
  const bool is_quiet = slot.under_way == 0;
  if (slot.was_lost)
    cut_calls(shard);
  if (!is_quiet)
    return;
  tree_->dismiss_children(shard);
  if (slot.was_lost.exchange(false))
    node_->definitions().clear();
  slot.phase = shard_phase::away;
}

void shard_host::lose(shard_id shard, std::uint64_t epoch, const std::string& why) {
  auto& slot = slots_.at(shard);
  if (!begin_work_in({shard, epoch}))
    return;
  const bool is_first = slot.phase.exchange(shard_phase::ending) != shard_phase::ending;
  slot.was_lost = true;
  end_lease(shard);
  end_work(shard);
  if (!is_first)
    return;
  ++shards_lost_;
  others_->lost(shard, why);
}

void shard_host::end_lease(shard_id shard) {
  journal_.abandon(shard, slot(shard).epoch);
  rows_->set_sole_writer(shard, false);
}

void shard_host::begin_work(shard_id shard) {
  ++under_way_;
  ++slots_.at(shard).under_way;
}

void shard_host::end_work(shard_id shard) {
  --slots_.at(shard).under_way;
  --under_way_;
}

// Work is counted before the phase is read, and `wind_down` sets the phase before it reads the
// count, so one of the two sees the other.
bool shard_host::begin_work_in(const shard_lease& held) {
  begin_work(held.shard);
  if (slot(held.shard).is_held() && slot(held.shard).epoch == held.epoch)
    return true;
  end_work(held.shard);
  return false;
}

bool shard_host::take(message& sent) {
  const auto shard = shard_of(sent);
  begin_work(shard);
  const auto phase = slot(shard).phase.load();
  const bool is_open = phase == shard_phase::serving || phase == shard_phase::draining ||
                       (phase == shard_phase::opening && !envelope_of(sent).received_key.empty());
  if (!is_open) {
    end_work(shard);
  } else if (starts_work(sent) && messages_.beside(sent) > few_messages &&
             has_more_messages_than(many_messages)) {
    end_work(shard);
    if (const auto& reply = envelope_of(sent).reply)
      reply({.code = response_code::too_many,
             .body = "This automation has more work than the server can take. Try again shortly."});
  } else {
    messages_.add(sent);
    tree_->route(std::move(sent));
  }
  return is_open;
}

void shard_host::send(message sent) {
  if (!take(sent))
    others_->forward(std::move(sent));
}

void shard_host::send_from_backlog(message sent) {
  if (!take(sent))
    envelope_of(sent).reply(unavailable());
}

void shard_host::follow_up(message sent) {
  begin_work(shard_of(sent));
  messages_.add(sent);
  tree_->route(std::move(sent));
}

void shard_host::execute(permit allowed, std::function<void(call_outcome)> done) {
  in_flight_.start(loose_calls_, {}, std::move(allowed), {std::move(done)});
}

bool shard_host::has_more_messages_than(std::size_t count) const {
  if (under_way_ <= count)
    return false;
  for (const auto& one : slots_)
    count += one.calls.open();
  return under_way_ > count;
}

bool shard_host::overloaded() const {
  return has_more_messages_than(most_messages) || memory_.is_short() ||
         journal_.pending_bytes() > std::min(most_pending_bytes, node_->memory().pending_writes);
}

std::optional<stall> shard_host::find_stall(bool has_own_store) const {
  const auto reason = [](std::string_view what) {
    return fmt::format("This node has {} for {} s, though work is waiting.", what,
                       longest_stall.count());
  };
  if (actors_progress_.stalled_for() > longest_stall)
    return stall{reason("made no decision")};
  if (journal_.progress().stalled_for() > longest_stall)
    return stall{reason("finished no write to its store"), has_own_store};
  return std::nullopt;
}

bool shard_host::has_events_in_flight() const {
  return std::ranges::any_of(slots_, [](const auto& slot) { return slot.dispatches.open() > 0; });
}

void shard_host::add_counts(node_report& report) const {
  const auto& written = journal_.totals();
  report.commits = written.commits;
  report.batches = written.batches;
  report.committed_bytes = written.bytes;
  report.commit_time = duration{written.microseconds};
  report.calls_started = in_flight_.started();
  report.failed_decisions = failed_decisions_;
  report.shards_lost = shards_lost_;
}

shard_lease shard_host::hold_on(shard_id shard) const {
  const auto& held = slot(shard);
  const auto phase = held.phase.load();
  return {shard, held.epoch, held.since,
          is_safe() || is_stopping_ ||
              (phase != shard_phase::serving && phase != shard_phase::opening)};
}

void shard_host::conclude(const shard_lease& held, write_batch changes, std::vector<effect> effects,
                          response given, std::function<void(response)> reply) {
  read_ahead_for_receivers(effects);
  auto evaluations = take_evaluations(effects);
  std::size_t bytes = 0;
  for (const auto& [key, change] : changes.rows)
    bytes += key.size() + (change.value ? change.value->size() : 0);
  node_->store_disk().begin_write(bytes);
  journal_.submit(
      held.shard, held.epoch, std::move(changes),
      [this,
       decided = conclusion{held, std::move(effects), std::move(given), std::move(reply), bytes}](
          const write_batch* durable) mutable { committed(std::move(decided), durable); });
  // The decision that takes their results sees this batch, durable or not.
  for (auto& wanted : evaluations)
    evaluate(wanted, held);
}

} // namespace reeve
