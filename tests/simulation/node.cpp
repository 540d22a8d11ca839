#include "tests/simulation/node.hpp"

#include "actors/workspace_cache_feed.hpp"
#include "tests/simulation/jobs.hpp"
#include "tests/simulation/stepped_tree.hpp"

namespace reeve::simulation {
namespace {

/// Requests are not among these: only their sender repeats them.
bool may_come_twice(const message& sent) {
  return std::visit(
      [](const auto& inner) {
        return std::visit(
            []<class Command>(const Command& /*command*/) {
              return timer_message<Command> || outbox_message<Command> ||
                     std::is_same_v<Command, call_finished>;
            },
            inner.command);
      },
      sent);
}

} // namespace

vault master_key() {
  static const vault key{std::string(32, 'k')};
  return key;
}

node::node(site& around, std::size_t its_place)
    : place(its_place), site_(&around), play_(around.play_),
      store_(*play_, *around.disk_, [this] { site_->kill(*this); }),
      calls_(around.make_executor_(life)), host_(store_, context_, *calls_, *this, machinery()) {
  context_.run_scripts_on(scripts_);
  context_.store_disk().measure_with([this] { return site_->space_; });
  workspace_cache_feed{site_->disk_->rows, context_}.reload(
      std::vector(site_->shards_.begin(), site_->shards_.end()));
  sweep_blobs();
}

void node::sweep_blobs() {
  play_->after(
      blob_sweep::between_steps,
      [this] {
        try {
          if (!site_->disk_->rows.blobs.empty())
            sweep_.step(host_.now());
        } catch (const store_failure&) {
          play_->note("failed step of the sweep");
        }
        sweep_blobs();
      },
      life);
}

node_limits node::pick_limits() {
  node_limits picked;
  picked.least_blob_bytes = site_->disk_->least_blob_bytes.value_or(picked.least_blob_bytes);
  if (play_->one_in(3)) {
    play_->note("node with room for few calls");
    picked.memory.calls = 4;
  }
  return picked;
}

host_machinery node::machinery() {
  return {.clock = [this] { return site_->now() + clock_offset; },
          .make_tree =
              [this](services& around) {
                return std::make_unique<stepped_tree>(*play_, life, around,
                                                      std::bind_front(&node::see_routed, this),
                                                      [this] { step_journal_soon(); });
              },
          .journal_stepper = journal::stepped_by::caller};
}

void node::after(duration pause, std::function<void()> work) {
  play_->after(
      pause,
      [this, work = std::move(work)] {
        work();
        step_journal_soon();
      },
      life);
}

void node::step_journal_soon() {
  if (std::exchange(is_step_planned_, true))
    return;
  play_->after(
      play_->delay(500us),
      [this] {
        is_step_planned_ = false;
        if (host_.step_journal())
          step_journal_soon();
        host_.add_counts(report_);
        require(report_.failed_decisions == 0, "a decision threw");
      },
      life);
}

bool node::open(shard_id shard) {
  const auto epoch = store_.take_shards(std::array{shard}).at(shard);
  for (const auto& [key, value] :
       site_->disk_->rows.scan({keys::whole_family(shard, keys::family::run), SIZE_MAX}))
    if (const auto run = decode<run_record>(value); is_suspended(run.status))
      found_suspended_[run.id] = value;
  try {
    host_.open({{shard, epoch}}, host_.now());
    step_journal_soon();
    return true;
  } catch (const store_failure&) {
    return false;
  }
}

void node::spread(const write_batch& durable, std::function<void()> then) {
  for (const auto& one : site_->nodes_)
    if (one)
      one->context_.learn(durable);
  after(play_->delay(5ms), std::move(then));
}

void node::abort_elsewhere(const run_id& run) {
  for (const auto& one : site_->nodes_)
    if (one && one.get() != this)
      one->after(play_->delay(2ms), [&calls = *one->calls_, run] { calls.abort(to_bytes(run)); });
}

void node::see_routed(const message& sent) {
  const auto* to_run = std::get_if<run_message>(&sent);
  if (const auto* call = to_run != nullptr ? std::get_if<call_finished>(&to_run->command) : nullptr;
      call != nullptr && is_poison(call->outcome))
    play_->after(
        {}, [this] { site_->poison(*this); }, life);
  if (to_run != nullptr && std::holds_alternative<resume_run>(to_run->command)) {
    const auto found = found_suspended_.find(to_run->to);
    require(found == found_suspended_.end() ||
                found->second != site_->disk_->rows.get(keys::run(to_run->to)),
            "waiting is not free: taking a shard woke the suspended {}", to_string(to_run->to));
  }
  if (may_come_twice(sent) && play_->strikes("doubled message", 40))
    after(play_->up_to(play_->one_in(2) ? 2ms : 30s), [this, copy = sent]() mutable {
      envelope_of(copy).reply = {};
      host_.send(std::move(copy));
    });
}

} // namespace reeve::simulation
