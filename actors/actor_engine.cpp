#include "actors/actor_engine.hpp"

#include "actors/actor_tree.hpp"
#include "actors/backlog.hpp"
#include "actors/watchers.hpp"
#include "runtime/base/limits.hpp"
#include "storage/journal.hpp"

#include <numeric>
#include <shared_mutex>

namespace reeve {
namespace {

using namespace std::chrono_literals;

/// Past either of these, new work is turned away.
constexpr std::size_t most_under_way = 20'000;
constexpr std::size_t most_pending_bytes = 256 * limits::megabyte;

/// Lets results that the performer delivers late find out that the engine has gone.
struct return_address {
  std::shared_mutex mutex;
  std::atomic<bool> open{true};
};

/// Slow reads for decisions: single rows through the journal, and scans from the store.
class slow_rows final : public row_source {
public:
  slow_rows(journal& pending, store& durable) : pending_(&pending), durable_(&durable) {}
  std::optional<std::string> get(const std::string& key) override { return pending_->get(key); }
  std::vector<row> scan(const scan_request& wanted) override { return durable_->scan(wanted); }

private:
  journal* pending_;
  store* durable_;
};

write_batch workspace_rows(store& rows) {
  write_batch all;
  for (std::size_t shard = 0; shard < shard_count; ++shard)
    for (const auto family : directory::cached_families)
      for (auto& [key, value] : rows.scan({keys::whole_family(static_cast<shard_id>(shard), family),
                                           std::numeric_limits<std::size_t>::max()}))
        all.rows[std::move(key)] = {std::move(value)};
  return all;
}

shard_epochs take_every_shard(store& rows) {
  std::array<shard_id, shard_count> shards{};
  std::iota(shards.begin(), shards.end(), 0);
  return rows.take_shards(shards);
}

class node_engine final : public actor_engine, private services {
public:
  explicit node_engine(parts given)
      : parts_(std::move(given)), epochs_(take_every_shard(parts_.rows)) {
    parts_.node.learn(workspace_rows(parts_.rows));
    // Before any new work, which would otherwise take an older run's place in a thread's queue.
    for (auto& posted : undelivered_letters(parts_.rows))
      node_engine::send(to_message(std::move(posted)));
    tree_->start();
  }

  ~node_engine() override {
    draining_ = true;
    {
      const std::lock_guard lock{results_->mutex};
      results_->open = false;
    }
    tree_->stop();
  }

  void send(message sent) override {
    ++under_way_;
    if (const auto* posted = letter_in(sent))
      cover_of(sent).reply = erasing_from_outbox(*posted, std::move(cover_of(sent).reply));
    tree_->route(std::move(sent));
  }

  [[nodiscard]] instant now() const override {
    return std::chrono::time_point_cast<duration>(std::chrono::system_clock::now());
  }

  [[nodiscard]] bool overloaded() const override {
    return under_way_ > most_under_way || journal_.pending_bytes() > most_pending_bytes;
  }

  row_source& rows() override { return parts_.rows; }
  node_context& node() override { return parts_.node; }

  std::shared_ptr<void> watch(const run_id& run, run_watcher watcher) override {
    return watchers_->add(run, std::move(watcher));
  }

  void perform(permit allowed, std::function<void(call_outcome)> done) override {
    start({}, std::move(allowed), {std::move(done)}, under_way_);
  }

  void begin_draining() override { draining_ = true; }

  bool wait_until_idle(duration patience) override {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    // An event that is cut off is sent again, so a receiver that hangs is not worth a long wait.
    const auto last_for_events = std::chrono::steady_clock::now() + 2s;
    const auto is_busy = [&] {
      return (dispatches_ > 0 && std::chrono::steady_clock::now() < last_for_events) ||
             under_way_ > 0;
    };
    while (is_busy() && std::chrono::steady_clock::now() < deadline)
      std::this_thread::sleep_for(2ms);
    return under_way_ == 0;
  }

private:
  [[nodiscard]] tenure hold_on(shard_id shard) const override {
    return {shard, epochs_.at(shard), since_, draining_};
  }

  [[nodiscard]] const transaction::peek_function& peek() const override { return peek_; }

  void read(shard_id shard, missing_rows wanted, std::function<void(fetched_rows)> done) override {
    const bool has_scans = !wanted.scans.empty();
    auto work = [this, wanted = std::move(wanted), done = std::move(done)] {
      try {
        slow_rows source{journal_, parts_.rows};
        fetched_rows fetched;
        fetch(source, wanted, fetched);
        done(std::move(fetched));
      } catch (const store_failure& failure) {
        parts_.broke(failure.what());
      }
    };
    if (!has_scans)
      return tree_->run_blocking(std::move(work));
    // A scan sees only durable rows, so it waits for the batches before it.
    journal_.submit(shard, epochs_.at(shard), {},
                    [this, work = std::move(work)](const write_batch* /*nothing*/) {
                      tree_->run_blocking(work);
                    });
  }

  void conclude(const tenure& held, write_batch changes, std::vector<effect> effects, answer given,
                std::function<void(answer)> reply) override {
    journal_.submit(held.shard, held.epoch, std::move(changes),
                    [this, shard = held.shard, effects = std::move(effects),
                     given = std::move(given),
                     reply = std::move(reply)](const write_batch* durable) mutable {
                      if (durable != nullptr)
                        for (auto& next : effects)
                          carry_out(next, shard, *durable);
                      else
                        given = {.status = 503, .body = "The store cannot be written to."};
                      if (reply)
                        reply(std::move(given));
                      --under_way_;
                    });
  }

  void carry_out(effect& next, shard_id shard, const write_batch& durable) {
    std::visit(reeve::overloaded{
                   [&](effects::start_call& call) { start(call); },
                   [&](effects::start_dispatch& dispatch) { start(shard, dispatch); },
                   [&](effects::abort_calls& abort) { parts_.calls.abort(to_bytes(abort.run)); },
                   [&](effects::timer_set& timer) { tree_->expect_timer(shard, timer.due); },
                   [&](effects::deliver& due) { deliver(shard, std::move(due.due)); },
                   [&](effects::mail& mail) { send(to_message(std::move(mail.sent))); },
                   [&](effects::discard_directory& spent) {
                     parts_.calls.discard(to_string(spent.owner));
                   },
                   [&](effects::resume& resume) {
                     send(run_message{resume.run, resume_run{}});
                   },
                   [&](effects::run_changed& change) { watchers_->tell(change.run); },
                   [&](effects::workspace_changed& /*change*/) { parts_.node.learn(durable); }},
               next);
  }

  /// If the decision fails, the row is still there, and the shard's backlog takes it up.
  void deliver(shard_id shard, notice due) {
    auto retry = [this, shard, time = due.due](const answer& given) {
      if (given.status == 500)
        tree_->expect_timer(shard, time);
    };
    send(to_message(std::move(due), {.reply = std::move(retry)}));
  }

  /// A letter whose decision fails stays in the outbox until the next start.
  std::function<void(answer)> erasing_from_outbox(const letter& posted,
                                                  std::function<void(answer)> then) {
    return [this, key = keys::outbox(posted), then = std::move(then)](answer given) {
      if (given.status < 500) {
        const auto shard = static_cast<shard_id>(key.front());
        write_batch erasure;
        erasure.rows[key] = {};
        journal_.submit(shard, epochs_.at(shard), std::move(erasure),
                        [](const write_batch* /*durable*/) {});
      }
      if (then)
        then(std::move(given));
    };
  }

  void start(effects::start_call& call) {
    call_listener listener{[this, run = call.run, token = call.token](call_outcome outcome) {
      send(run_message{run, call_finished{token, std::move(outcome)}});
    }};
    if (call.secrets)
      listener.text = [watchers = watchers_, run = call.run, step = std::move(call.step),
                       secrets = std::move(call.secrets),
                       pending = std::string{}](std::string_view piece) mutable {
        if (const auto safe = secrets->take_safe(pending.append(piece)); !safe.empty())
          watchers->tell_text(run, step, safe);
      };
    start(to_bytes(call.run), std::move(call.allowed), std::move(listener), under_way_);
  }

  void start(shard_id shard, effects::start_dispatch& dispatch) {
    call_listener listener{[this, shard, key = std::move(dispatch.key)](call_outcome outcome) {
      send(courier_message{shard, dispatch_finished{key, std::move(outcome)}});
    }};
    start({}, std::move(dispatch.allowed), std::move(listener), dispatches_);
  }

  void start(std::string group, permit allowed, call_listener listener,
             std::atomic<std::size_t>& in_flight) {
    if (!results_->open)
      return;
    ++in_flight;
    listener.done = [&in_flight, results = results_,
                     done = std::move(listener.done)](call_outcome outcome) {
      const std::shared_lock lock{results->mutex};
      if (!results->open)
        return;
      done(std::move(outcome));
      --in_flight;
    };
    parts_.calls.perform(std::move(group), std::move(allowed), std::move(listener));
  }

  parts parts_;
  shard_epochs epochs_;
  instant since_ = node_engine::now();
  std::atomic<bool> draining_{false};
  /// Messages that are not yet concluded, and calls in flight.
  std::atomic<std::size_t> under_way_{0};
  /// Events in flight. They are no load, or receivers that hang could turn new work away.
  std::atomic<std::size_t> dispatches_{0};
  std::shared_ptr<run_watchers> watchers_ = std::make_shared<run_watchers>();
  std::shared_ptr<return_address> results_ = std::make_shared<return_address>();
  transaction::peek_function peek_ = [this](const std::string& key) { return journal_.peek(key); };
  std::unique_ptr<actor_tree> tree_ = actor_tree::make(*this);
  /// Last, because what it still commits as it goes uses all the others.
  journal journal_{parts_.rows, parts_.broke};
};

} // namespace

std::unique_ptr<actor_engine> actor_engine::start(parts given) {
  return std::make_unique<node_engine>(std::move(given));
}

} // namespace reeve
