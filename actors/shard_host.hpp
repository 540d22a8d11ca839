#pragma once

#include "actors/actor_tree.hpp"
#include "actors/disk_watch.hpp"
#include "actors/outcome_relay.hpp"
#include "actors/overload.hpp"
#include "actors/read_queue.hpp"
#include "actors/run_followers.hpp"
#include "actors/shard_slot.hpp"
#include "actors/solo_turns.hpp"
#include "actors/tracer.hpp"
#include "runtime/api/outcomes.hpp"
#include "storage/journal.hpp"
#include "storage/progress_watch.hpp"

namespace reeve {

/// The rest of the cluster, as a shard host sees it; a single node has none. Safe on any thread,
/// and no method blocks.
class neighbours {
public:
  virtual ~neighbours() = default;

  /// Whether the node may make calls, and respond from memory.
  [[nodiscard]] virtual bool is_current() const = 0;
  /// Passes on a message whose shard is not served by this node at the moment.
  virtual void forward(message sent) = 0;
  /// Runs `work` after a pause, unless the node stops first.
  virtual void try_later(std::function<void()> work) = 0;
  /// Runs `then` once no node can still act on the workspaces as they were before the batch.
  virtual void spread(const write_batch& durable, std::function<void()> then) = 0;
  virtual void lost(shard_id shard, const std::string& why) = 0;
  /// These two are for calls that go on after their shard has moved.
  virtual void abort_elsewhere(const run_id& run) = 0;
  virtual void show_text_everywhere(const run_id& run, std::string step, std::string text) = 0;
};

/// The clock and the threads that a host runs on. A simulation brings its own.
struct host_machinery {
  std::function<instant()> clock = [] {
    return std::chrono::time_point_cast<duration>(std::chrono::system_clock::now());
  };
  std::function<std::unique_ptr<actor_tree>(services&)> make_tree = actor_tree::make;
  journal::stepped_by journal_stepper = journal::stepped_by::own_thread;
};

/// Serves the shards that a node holds: decides their messages, commits, and then acts.
/// Safe on any thread, but one thread at a time moves shards from phase to phase, apart from
/// `lose`.
class shard_host final : private services {
public:
  /// The first four arguments must outlive the host.
  shard_host(store& rows, node_context& node, executor& calls, neighbours& others,
             const host_machinery& machinery = {});
  /// Ends the actors, drops the results of calls in flight, and commits what is left.
  void stop();

  /// Sends the shards' outbox messages, then serves them. They must be `away`. Schedules count
  /// slots before `since` as missed. Blocks, and throws `store_failure`.
  void open(const std::map<shard_id, std::uint64_t>& epochs, instant since);
  void drain(shard_id shard);
  /// Moves a shard that is draining or ending toward `away`, as far as it can go just now. If it
  /// `is_patient` it waits for outgoing events and heavy decisions. It never waits for a call.
  void wind_down(shard_id shard, bool is_patient);
  void lose(shard_id shard, std::uint64_t epoch, const std::string& why) override;

  /// After this no run begins a step on this node, no timer fires, and no call of a run leaves.
  void begin_stopping() { is_stopping_ = true; }
  /// Aborts the calls of all runs, which then make them again wherever that is safe.
  void cut_calls();
  /// Whether a call is in flight, or its outcome has yet to reach its run.
  [[nodiscard]] bool has_calls() const { return relay_.owes_any(); }
  /// The epochs, in order, that have ended while this node has calls of theirs. A shard's next
  /// owner must learn of them before it opens the shard.
  [[nodiscard]] std::vector<shard_epoch> carried() const;
  /// Takes in what all live nodes carry.
  void learn_carried(std::set<shard_epoch> epochs);

  /// Sends a message to its shard, on whichever node that is.
  void send(message sent);
  /// Accepts the message if its shard is served here. Otherwise returns false and leaves it
  /// untouched.
  bool take(message& sent);
  void execute(permit allowed, std::function<void(call_outcome)> done);

  /// As `journal::step`.
  bool step_journal() { return journal_.step(); }

  [[nodiscard]] instant now() const override { return clock_(); }
  [[nodiscard]] const shard_slot& slot(shard_id shard) const { return slots_.at(shard); }
  [[nodiscard]] bool is_safe() const { return node_->is_safe; }
  [[nodiscard]] bool overloaded() const;
  /// A restart cannot help a journal that waits for a store on another machine.
  [[nodiscard]] std::optional<stall> find_stall(bool has_own_store) const;
  /// No message or call is under way.
  [[nodiscard]] bool is_idle() const {
    return !has_calls() && under_way_ == 0 && loose_calls_.open() == 0;
  }
  [[nodiscard]] bool has_events_in_flight() const;

  /// The followers that are notified of the runs that are decided on this node.
  run_followers& followers() { return *followers_; }
  actor_tree& tree() { return *tree_; }
  tracer& traces() override { return tracer_; }
  [[nodiscard]] const outcome_counts& outcomes() const { return outcomes_; }
  /// Fills in what has been counted since the start.
  void add_counts(node_report& report) const;

private:
  struct conclusion {
    shard_lease held;
    std::vector<effect> effects;
    response given;
    std::function<void(response)> reply;
    std::size_t bytes = 0; ///< Of its rows.
  };

  [[nodiscard]] shard_lease hold_on(shard_id shard) const override;
  [[nodiscard]] bool holds(shard_id shard) const override { return slot(shard).is_held(); }
  [[nodiscard]] std::size_t longest_key() const override { return rows_->longest_key(); }
  node_context& node() override { return *node_; }
  deletion_fence& fence_of(shard_id shard) override { return slots_.at(shard).fence; }
  conflict_fence& conflicts_of(shard_id shard) override { return slots_.at(shard).conflicts; }
  progress_watch& actors_progress() override { return actors_progress_; }
  void after_next_look_at_disk(std::function<void()> then) override {
    disk_.after_next_look(std::move(then));
  }
  void send_from_backlog(message sent) override;
  void follow_up(message sent) override;
  void pass_on(message sent) override;
  [[nodiscard]] const transaction::peek_function& peek() const override { return peek_; }
  void read(shard_id shard, wanted_rows wanted, std::function<void(fetched_rows)> done) override;
  void run_heavy(work_tier tier, const work_owner& owner, std::function<void()> work) override {
    tree_->run_heavy(tier, owner, std::move(work));
  }
  fetched_rows read_now(wanted_rows wanted) override { return journal_.fetch(std::move(wanted)); }
  store& blobs() override { return *rows_; }
  void conclude(const shard_lease& held, write_batch changes, std::vector<effect> effects,
                response given, std::function<void(response)> reply) override;

  void begin_work(shard_id shard);
  void end_work(shard_id shard);
  /// Begins work, if the shard lease still lasts.
  bool begin_work_in(const shard_lease& held);
  void end_lease(shard_id shard);
  /// Calls are left out, since `call_pools` bounds them.
  [[nodiscard]] bool has_more_messages_than(std::size_t count) const;

  // In shard_reads.cpp.
  void read_ahead_for_receivers(const std::vector<effect>& effects);
  void read_shared(std::vector<slow_read> reads);
  void finish_read(const slow_read& read, fetched_rows fetched);

  // In shard_calls.cpp.
  outcome_relay::routes relay_routes();
  /// False if the call may not leave, and has therefore ended.
  bool begin_call(shard_epoch began_in, const effects::start_call& call);
  void end_call(shard_epoch began_in, const run_id& run, call_finished finished, ticket_ptr ticket);
  void show_text(shard_epoch began_in, const run_id& run, std::string_view step,
                 std::string_view text);
  void abort_calls(const run_id& run, shard_id shard);
  void cut_calls(shard_id shard);

  // In shard_effects.cpp.
  void committed(conclusion decided, const write_batch* durable);
  void account_for_disk(const conclusion& decided);
  void finish(conclusion& decided);
  void go_on(const effects::resume& wanted, const shard_lease& held);
  void carry_out(effect& next, const shard_lease& held);
  void deliver(timer_record due, shard_id shard);
  void post(const outbox_record& sent, const shard_lease& from, std::uint32_t failures = 0);
  void post_again(const outbox_record& sent, const shard_lease& from, std::uint32_t failures,
                  response_code why);
  static std::vector<effects::evaluate> take_evaluations(std::vector<effect>& effects);
  void evaluate(effects::evaluate& wanted, const shard_lease& held);
  void give_room(const run_id& run, ticket_ptr ticket);
  void start(effects::start_call& call, shard_id shard);
  void start(effects::start_dispatch& dispatch, const shard_lease& held);

  store* rows_;
  node_context* node_;
  executor* calls_;
  neighbours* others_;
  std::function<instant()> clock_;
  in_flight_calls in_flight_;
  std::array<shard_slot, shard_count> slots_;
  /// The sum over all slots, and their calls. Adding them up one by one could miss work that moves
  /// between shards.
  std::atomic<std::size_t> under_way_{0};
  message_counts messages_;
  mutable memory_watch memory_{*node_, [this](std::function<void()> work) {
                                 run_heavy(work_tier::medium, {}, std::move(work));
                               }};
  in_flight_calls::call_set loose_calls_;
  outcome_relay relay_{relay_routes()};
  std::atomic<bool> is_stopping_{false};
  std::atomic<std::uint64_t> failed_decisions_{0};
  std::atomic<std::uint64_t> shards_lost_{0};
  outcome_counts outcomes_;
  tracer tracer_;
  std::shared_ptr<run_followers> followers_ = std::make_shared<run_followers>();
  transaction::peek_function peek_;
  read_queue reads_{actor_tree::reader_count};
  solo_turns turns_{[this](message sent) { send_from_backlog(std::move(sent)); },
                    [this](duration pause, std::function<void()> work) {
                      tree_->run_later(pause, std::move(work));
                    }};
  progress_watch actors_progress_;
  disk_watch disk_{node_->store_disk(), [this](disk_watch::task look) {
                     others_->try_later(
                         [this, look = std::move(look)] { tree_->run_blocking(look); });
                   }};
  /// The journal's counts when the disk was last measured. Only the journal's thread uses them.
  std::uint64_t commits_measured_ = 0;
  std::uint64_t failures_for_room_noted_ = 0;
  std::unique_ptr<actor_tree> tree_;
  journal journal_;
  std::shared_ptr<void> room_handler_ =
      node_->calls().on_turn(std::bind_front(&shard_host::give_room, this));
};

/// The response when a message may or may not have taken effect.
response unavailable(std::string why = "The store cannot be written to. Try again shortly.");

} // namespace reeve
