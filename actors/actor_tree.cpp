#include "actors/actor_tree.hpp"

#include "actors/backlog.hpp"
#include "actors/decider.hpp"

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/send.hpp>
#include <caf/typed_event_based_actor.hpp>

#include <atomic>
#include <thread>

namespace reeve::mail {

/// The outcome of a slow read.
struct rows_fetched {
  fetched_rows rows;
};
/// A child has nothing to do after this many messages. If more are on their way, it is kept.
struct child_idle {
  std::variant<home_id, run_id, workspace_id, automation_id, shard_id> child;
  std::uint64_t taken = 0;
};
struct timer_set {
  instant due;
};
/// A message from the backlog was decided.
struct backlog_done {
  bool failed = false;
};
struct alarm {
  std::uint64_t number = 0;
};
struct blocking_work {
  std::function<void()> run;
};

} // namespace reeve::mail

// None of these leaves the process.
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(reeve::automation_message)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(reeve::run_message)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(reeve::workspace_message)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(reeve::watcher_message)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(reeve::courier_message)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(reeve::mail::rows_fetched)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(reeve::mail::child_idle)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(reeve::mail::timer_set)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(reeve::mail::backlog_done)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(reeve::mail::alarm)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(reeve::mail::blocking_work)

namespace reeve {
namespace {

using namespace std::chrono_literals;

template <class... Messages>
using takes = caf::typed_actor<caf::reacts_to<Messages>...>;

using shard_handle =
    takes<automation_message, run_message, workspace_message, watcher_message, courier_message,
          mail::rows_fetched, mail::child_idle, mail::timer_set, mail::backlog_done, mail::alarm>;
template <class Message>
using child_handle = takes<Message, mail::rows_fetched>;
using reader_handle = takes<mail::blocking_work>;

/// Timers follow the wall clock, which may be set while a shard sleeps.
constexpr duration longest_sleep = 10s;
constexpr duration pause_after_failure = 30s;
constexpr std::size_t reader_count = 3;

using shared_count = std::shared_ptr<std::atomic<std::uint64_t>>;

/// Holds the actor weakly, so that an actor can keep this without keeping itself alive.
template <class Handle>
auto fetched_for(const Handle& actor) {
  return [address = actor.address()](fetched_rows rows) {
    caf::anon_send(caf::actor_cast<Handle>(address), mail::rows_fetched{std::move(rows)});
  };
}

/// An automation, a run, a workspace, a watcher or a courier. It ends when its shard lets go of it.
template <class Message>
class child_actor final : public child_handle<Message>::base {
public:
  using handle = child_handle<Message>;

  child_actor(caf::actor_config& config, services* around, const shard_handle& shard,
              shared_count sent)
      : handle::base(config), shard_(shard.address()), sent_(std::move(sent)),
        decider_(*around, fetched_for(handle{this})) {}

  typename handle::behavior_type make_behavior() override {
    return {[this](Message& sent) {
              address_ = sent.to;
              ++taken_;
              decider_.take(std::move(sent));
              offer_to_quit();
            },
            [this](mail::rows_fetched& fetched) {
              decider_.resume(std::move(fetched.rows));
              offer_to_quit();
            }};
  }

private:
  void offer_to_quit() {
    if (decider_.idle() && taken_ == *sent_)
      caf::anon_send(caf::actor_cast<shard_handle>(shard_), mail::child_idle{address_, taken_});
  }

  caf::actor_addr shard_;
  shared_count sent_;
  std::uint64_t taken_ = 0;
  decltype(Message::to) address_{};
  decider decider_;
};

/// Routes messages to its children, lets idle ones go, and feeds them from the shard's backlog.
class shard_actor final : public shard_handle::base {
public:
  shard_actor(caf::actor_config& config, services* around, shard_id shard)
      : shard_handle::base(config), around_(around), shard_(shard), backlog_(shard) {}

  behavior_type make_behavior() override {
    return {[this](automation_message& sent) { route(std::move(sent)); },
            [this](run_message& sent) { route(std::move(sent)); },
            [this](workspace_message& sent) { route(std::move(sent)); },
            [this](watcher_message& sent) { route(std::move(sent)); },
            [this](courier_message& sent) { route(std::move(sent)); },
            [this](mail::rows_fetched& fetched) { take_backlog(fetched.rows); },
            [this](const mail::child_idle& idle) {
              std::visit([&](const auto& address) { release(address, idle.taken); }, idle.child);
            },
            [this](const mail::timer_set& set) {
              backlog_.expect_timer(set.due);
              pull();
            },
            [this](const mail::backlog_done& done) {
              backlog_.done();
              // Its row is still there, behind the backlog's floor.
              if (done.failed)
                delayed_anon_send(shard_handle{this}, pause_after_failure, mail::timer_set{});
              pull();
            },
            [this](const mail::alarm& rung) {
              if (rung.number != alarms_)
                return;
              alarm_at_ = never;
              pull();
            }};
  }

  void on_exit() override { children_ = {}; }

private:
  template <class Message>
  struct child {
    child_handle<Message> handle;
    shared_count sent;
  };
  template <class Message>
  using children = std::map<decltype(Message::to), child<Message>>;

  auto& children_like(home_id /*address*/) { return children_.automations; }
  auto& children_like(const run_id& /*address*/) { return children_.runs; }
  auto& children_like(workspace_id /*address*/) { return children_.workspaces; }
  auto& children_like(automation_id /*address*/) { return children_.watchers; }
  auto& children_like(shard_id /*address*/) { return children_.courier; }

  template <class Message>
  void route(Message sent) {
    auto& target = children_like(sent.to)[sent.to];
    if (!target.handle) {
      target.sent = std::make_shared<std::atomic<std::uint64_t>>(0);
      target.handle =
          spawn<child_actor<Message>, caf::lazy_init>(around_, shard_handle{this}, target.sent);
    }
    ++*target.sent;
    anon_send(target.handle, std::move(sent));
  }

  void release(const auto& address, std::uint64_t taken) {
    auto& all = children_like(address);
    if (const auto found = all.find(address); found != all.end() && *found->second.sent == taken)
      all.erase(found);
  }

  void pull() {
    if (around_->hold_on(shard_).draining)
      return;
    const auto now = around_->now();
    if (auto scan = backlog_.next_scan(now)) {
      missing_rows wanted;
      wanted.scans.push_back(*std::move(scan));
      return around_->read(shard_, std::move(wanted), fetched_for(shard_handle{this}));
    }
    const auto due = backlog_.next_due();
    if (due >= alarm_at_)
      return;
    const auto sleep = std::min(due - now, longest_sleep);
    alarm_at_ = now + sleep;
    delayed_anon_send(shard_handle{this}, sleep, mail::alarm{++alarms_});
  }

  void take_backlog(const fetched_rows& fetched) {
    for (auto& sent : backlog_.take(fetched.scans.begin()->second, around_->now())) {
      cover_of(sent).reply = [self = shard_handle{this}](const answer& given) {
        caf::anon_send(self, mail::backlog_done{given.status == 500});
      };
      around_->send(std::move(sent));
    }
    pull();
  }

  services* around_;
  shard_id shard_;
  struct {
    children<automation_message> automations;
    children<run_message> runs;
    children<workspace_message> workspaces;
    children<watcher_message> watchers;
    children<courier_message> courier;
  } children_;
  backlog backlog_;
  instant alarm_at_ = never;
  std::uint64_t alarms_ = 0;
};

/// A class, because CAF spawns a function without arguments through a null reference.
class reader_actor final : public reader_handle::base {
public:
  explicit reader_actor(caf::actor_config& config) : reader_handle::base(config) {}

  behavior_type make_behavior() override {
    return {[](const mail::blocking_work& work) { work.run(); }};
  }
};

struct scheduler_config : caf::actor_system_config {
  scheduler_config() {
    // The default policy polls while idle.
    set("scheduler.policy", caf::atom("sharing"));
    set("scheduler.max-threads", std::max(std::thread::hardware_concurrency(), 2U));
    set("scheduler.max-throughput", 64);
  }
};

class caf_tree final : public actor_tree {
public:
  explicit caf_tree(services& around) {
    for (std::size_t shard = 0; shard < shard_count; ++shard)
      shards_.push_back(system_.spawn<shard_actor>(&around, static_cast<shard_id>(shard)));
    for (std::size_t count = 0; count < reader_count; ++count)
      readers_.push_back(system_.spawn<reader_actor, caf::detached>());
  }

  void start() override {
    for (const auto& shard : shards_)
      caf::anon_send(shard, mail::alarm{});
  }

  void stop() override {
    for (const auto& shard : shards_)
      caf::anon_send_exit(shard, caf::exit_reason::user_shutdown);
    for (const auto& reader : readers_)
      caf::anon_send_exit(reader, caf::exit_reason::user_shutdown);
    system_.await_all_actors_done();
  }

  void route(message sent) override {
    const auto& shard = shards_.at(shard_of(sent));
    std::visit([&](auto& inner) { caf::anon_send(shard, std::move(inner)); }, sent);
  }

  void expect_timer(shard_id shard, instant due) override {
    caf::anon_send(shards_.at(shard), mail::timer_set{due});
  }

  void run_blocking(std::function<void()> work) override {
    caf::anon_send(readers_.at(next_reader_++ % reader_count),
                   mail::blocking_work{std::move(work)});
  }

private:
  scheduler_config config_;
  caf::actor_system system_{config_};
  std::vector<shard_handle> shards_;
  std::vector<reader_handle> readers_;
  std::atomic<std::size_t> next_reader_{0};
};

} // namespace

std::unique_ptr<actor_tree> actor_tree::make(services& around) {
  return std::make_unique<caf_tree>(around);
}

} // namespace reeve
