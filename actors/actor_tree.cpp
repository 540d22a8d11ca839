#include "actors/actor_tree.hpp"

#include "actors/backlog_pump.hpp"
#include "actors/children.hpp"
#include "actors/heavy_threads.hpp"
#include "actors/reader_threads.hpp"
#include "storage/progress_watch.hpp"

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>

#include <atomic>
#include <thread>

namespace reeve {
class shard_actor;
}

namespace reeve::mail {

struct run_idle {
  run_id run;
};
struct timer_set {
  instant due;
};
struct sweep {};
/// A function to run on the shard's actor, for work that is too rare to have its own message.
struct shard_task {
  std::function<void(shard_actor&)> run;
};

} // namespace reeve::mail

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(reeve::mail::run_idle)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(reeve::mail::timer_set)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(reeve::mail::sweep)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(reeve::mail::shard_task)

namespace reeve {
namespace {

using namespace std::chrono_literals;

using shard_handle =
    takes<automation_message, run_message, workspace_message, watcher_message, dispatcher_message,
          ledger_message, mail::run_idle, mail::timer_set, mail::sweep, mail::shard_task>;

constexpr duration between_sweeps = 3s;
/// After this many new children a shard sweeps early, so that a burst of ticks takes bounded
/// memory.
constexpr std::size_t spawns_between_sweeps = 32;

mail::shard_task shard_task_of(std::function<void()> work) {
  return {[work = std::move(work)](shard_actor& /*self*/) { work(); }};
}

} // namespace

/// Routes messages to its children, releases idle ones, and feeds them from the shard's backlog.
class shard_actor final : public shard_handle::base {
public:
  shard_actor(caf::actor_config& config, services* around, shard_id shard,
              std::atomic<std::size_t>* child_count)
      : shard_handle::base(config),
        kids(system(), *around,
             [self = address()](const run_id& run) {
               caf::anon_send(caf::actor_cast<shard_handle>(self), mail::run_idle{run});
             }),
        pump(
            *around, shard,
            [self = address()](std::function<void()> work) {
              caf::anon_send(caf::actor_cast<shard_handle>(self), shard_task_of(std::move(work)));
            },
            [this](duration pause, std::function<void()> work) {
              delayed_anon_send(shard_handle{this}, pause, shard_task_of(std::move(work)));
            }),
        child_count_(child_count) {}

  behavior_type make_behavior() override {
    return {[this](automation_message& sent) { route(std::move(sent)); },
            [this](run_message& sent) { route(std::move(sent)); },
            [this](workspace_message& sent) { route(std::move(sent)); },
            [this](watcher_message& sent) { route(std::move(sent)); },
            [this](dispatcher_message& sent) { route(std::move(sent)); },
            [this](ledger_message& sent) { route(std::move(sent)); },
            [this](const mail::run_idle& idle) {
              kids.release_if_idle(idle.run);
              count_children();
            },
            [this](const mail::timer_set& set) { pump.expect_timer(set.due); },
            [this](mail::sweep /*due*/) {
              sweep_planned_ = false;
              sweep();
            },
            [this](const mail::shard_task& task) {
              task.run(*this);
              count_children();
            }};
  }

  void on_exit() override { kids.clear(); }

  children kids;
  backlog_pump pump;

private:
  void route(auto sent) {
    kids.route(std::move(sent));
    if (kids.size() > left_by_sweep_ + left_by_sweep_ / 4 + spawns_between_sweeps)
      sweep();
    count_children();
  }

  void sweep() {
    kids.sweep();
    left_by_sweep_ = kids.size();
    count_children();
  }

  void count_children() {
    child_count_->store(kids.size(), std::memory_order_relaxed);
    if (kids.size() > 0 && !std::exchange(sweep_planned_, true))
      delayed_anon_send(shard_handle{this}, between_sweeps, mail::sweep{});
  }

  std::atomic<std::size_t>* child_count_;
  std::size_t left_by_sweep_ = 0;
  bool sweep_planned_ = false;
};

namespace {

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
  explicit caf_tree(services& around)
      : progress_(&around.actors_progress()), heavy_(around.node()) {
    for (std::size_t shard = 0; shard < shard_count; ++shard)
      shards_.push_back(system_.spawn<shard_actor>(&around, static_cast<shard_id>(shard),
                                                   &child_counts_.at(shard)));
  }

  void stop() override {
    for (const auto& shard : shards_)
      caf::anon_send_exit(shard, caf::exit_reason::user_shutdown);
    readers_.stop();
    system_.await_all_actors_done();
    heavy_.stop();
  }

  void route(message sent) override {
    const auto& shard = shards_.at(shard_of(sent));
    progress_->begin_work();
    std::visit([&](auto& inner) { caf::anon_send(shard, std::move(inner)); }, sent);
  }

  void expect_timer(shard_id shard, instant due) override {
    caf::anon_send(shards_.at(shard), mail::timer_set{due});
  }

  void read_backlog(shard_id shard) override {
    ask(shard, [](shard_actor& self) { self.pump.restart(); });
  }

  void pass_on_heavy_decisions(shard_id shard) override {
    ask(shard, [](shard_actor& self) { self.kids.pass_on_heavy_decisions(); });
  }

  void dismiss_children(shard_id shard) override {
    ask(shard, [](shard_actor& self) { self.kids.clear(); });
  }

  [[nodiscard]] std::size_t children_of(shard_id shard) const override {
    return child_counts_.at(shard);
  }

  void list_children(shard_id shard, std::size_t limit,
                     std::function<void(std::vector<actor_report>)> done) override {
    ask(shard, [limit, done](shard_actor& self) { done(self.kids.busiest(limit)); });
  }

  void order_child(const actor_address& actor, actor_order what,
                   std::function<void(actor_inspection)> done) override {
    ask(shard_of(actor), [=](shard_actor& self) { done(self.kids.order(actor, what)); });
  }

  void run_later(duration pause, std::function<void()> work) override {
    ask(0, [pause, work = std::move(work)](shard_actor& self) {
      self.delayed_anon_send(shard_handle{&self}, pause, shard_task_of(work));
    });
  }

  void run_blocking(std::function<void()> work) override { readers_.post(std::move(work)); }

  void run_heavy(work_tier tier, const work_owner& owner, std::function<void()> work) override {
    heavy_.post(tier, owner, std::move(work));
  }

private:
  void ask(shard_id shard, std::function<void(shard_actor&)> task) {
    caf::anon_send(shards_.at(shard), mail::shard_task{std::move(task)});
  }

  progress_watch* progress_;
  std::array<std::atomic<std::size_t>, shard_count> child_counts_{};
  scheduler_config config_;
  caf::actor_system system_{config_};
  std::vector<shard_handle> shards_;
  reader_threads readers_{reader_count};
  heavy_threads heavy_;
};

} // namespace

std::unique_ptr<actor_tree> actor_tree::make(services& around) {
  return std::make_unique<caf_tree>(around);
}

} // namespace reeve
