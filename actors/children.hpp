#pragma once

#include "actors/decider.hpp"
#include "storage/progress_watch.hpp"

#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/send.hpp>
#include <caf/typed_event_based_actor.hpp>

/// The actors under a shard. Only actor_tree.cpp includes this.
namespace reeve::mail {

struct forget {};

} // namespace reeve::mail

// None of these leaves the process.
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(reeve::automation_message)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(reeve::run_message)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(reeve::workspace_message)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(reeve::watcher_message)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(reeve::dispatcher_message)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(reeve::ledger_message)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(reeve::decider_task)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(reeve::mail::forget)

namespace reeve {

template <class... Messages>
using takes = caf::typed_actor<caf::reacts_to<Messages>...>;

template <class Message>
using child_handle = takes<Message, decider_task, mail::forget>;

/// The actor at one `actor_address`. It ends when its shard lets go of it.
template <class Message>
class child_actor final : public child_handle<Message>::base {
public:
  using handle = child_handle<Message>;

  /// `went_idle` may be empty.
  child_actor(caf::actor_config& config, services* around, std::shared_ptr<actor_gauges> gauges,
              std::function<void()> went_idle)
      : handle::base(config), progress_(&around->actors_progress()), gauges_(std::move(gauges)),
        went_idle_(std::move(went_idle)),
        // The callback holds a weak reference, or the actor would keep itself alive.
        decider_(*around, *gauges_, [self = this->address()](decider_task task) {
          caf::anon_send(caf::actor_cast<handle>(self), std::move(task));
        }) {}

  typename handle::behavior_type make_behavior() override {
    return {[this](Message& sent) {
              decider_.take(std::move(sent));
              progress_->end_work();
              offer_to_quit();
            },
            [this](decider_task& task) {
              task.run(decider_);
              offer_to_quit();
            },
            [this](mail::forget /*all*/) { decider_.forget(); }};
  }

private:
  void offer_to_quit() {
    if (went_idle_ && gauges_->state == actor_state::idle && gauges_->mailbox() == 0)
      went_idle_();
  }

  progress_watch* progress_;
  std::shared_ptr<actor_gauges> gauges_;
  std::function<void()> went_idle_;
  decider decider_;
};

/// The live children of one shard, for its actor alone to use.
class children {
public:
  /// Runs are many, so each is to be released as soon as it calls `run_went_idle`. The others stay
  /// until a sweep finds that nothing has come for them since the last.
  children(caf::actor_system& system, services& around,
           std::function<void(const run_id&)> run_went_idle)
      : system_(&system), around_(&around), run_went_idle_(std::move(run_went_idle)) {}

  template <class Message>
  void route(Message sent) {
    auto& target = live_[sent.to];
    if (!target.actor) {
      std::function<void()> went_idle;
      if constexpr (std::is_same_v<Message, run_message>)
        went_idle = [tell = run_went_idle_, run = sent.to] { tell(run); };
      target.since = around_->now();
      target.actor =
          caf::actor_cast<caf::actor>(system_->spawn<child_actor<Message>, caf::lazy_init>(
              around_, target.gauges, std::move(went_idle)));
    }
    target.was_used = true;
    ++target.gauges->sent;
    caf::anon_send(caf::actor_cast<child_handle<Message>>(target.actor), std::move(sent));
  }

  void release_if_idle(const actor_address& address) {
    if (const auto found = live_.find(address); found != live_.end() && found->second.is_idle())
      live_.erase(found);
  }

  void sweep() {
    for (auto at = live_.begin(); at != live_.end();)
      at = !std::exchange(at->second.was_used, false) && at->second.is_idle() ? live_.erase(at)
                                                                              : std::next(at);
  }

  void pass_on_heavy_decisions() {
    for (const auto& [address, one] : live_)
      if (one.gauges->state == actor_state::deciding)
        caf::anon_send(one.actor, decider_task{&decider::pass_on_heavy});
  }

  void clear() { live_.clear(); }
  [[nodiscard]] std::size_t size() const { return live_.size(); }

  [[nodiscard]] std::vector<actor_report> busiest(std::size_t limit) const {
    std::vector<actor_report> all;
    all.reserve(live_.size());
    for (const auto& [address, one] : live_)
      all.push_back(report_on(address, one));
    std::ranges::sort(all, std::greater{}, [](const actor_report& actor) {
      return std::tuple{actor.load.mailbox, actor.load.per_second, actor.load.messages};
    });
    all.resize(std::min(all.size(), limit));
    return all;
  }

  actor_inspection order(const actor_address& address, actor_order what) {
    const auto found = live_.find(address);
    if (found == live_.end())
      return {.actor = {address}};
    auto& one = found->second;
    if (what == actor_order::passivate && one.gauges->mailbox() == 0) {
      live_.erase(found);
      return {.actor = {address}};
    }
    if (what == actor_order::restart) {
      caf::anon_send(one.actor, mail::forget{});
      one.since = around_->now();
    }
    return {what == actor_order::passivate ? response_code::conflict : response_code::ok,
            report_on(address, one)};
  }

private:
  struct child {
    caf::actor actor;
    std::shared_ptr<actor_gauges> gauges = std::make_shared<actor_gauges>();
    instant since;
    bool was_used = false;

    [[nodiscard]] bool is_idle() const {
      return gauges->mailbox() == 0 && gauges->state == actor_state::idle;
    }
  };

  [[nodiscard]] actor_report report_on(const actor_address& address, const child& one) const {
    const auto& decided = one.gauges->decided;
    return {.address = address,
            .state = one.gauges->state,
            .load = {one.gauges->mailbox(), decided.total(), decided.per_second(around_->now())},
            .since = one.since};
  }

  caf::actor_system* system_;
  services* around_;
  std::function<void(const run_id&)> run_went_idle_;
  std::map<actor_address, child> live_;
};

} // namespace reeve
