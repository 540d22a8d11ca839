#pragma once

#include "actors/actor_tree.hpp"
#include "actors/backlog_pump.hpp"
#include "actors/decider.hpp"
#include "tests/simulation/stage.hpp"

namespace reeve::simulation {

/// The real deciders and backlogs, with the stage in place of CAF. Messages to one actor keep their
/// order, and all else is up to chance.
class stepped_tree final : public actor_tree {
public:
  /// `routed` sees each message first, and `worked` runs after anything that may have submitted a
  /// batch.
  stepped_tree(stage& play, std::shared_ptr<process> within, services& around,
               std::function<void(const message&)> routed, std::function<void()> worked)
      : play_(&play), within_(std::move(within)), around_(&around), routed_(std::move(routed)),
        worked_(std::move(worked)) {}

  void route(message sent) override;
  void expect_timer(shard_id shard, instant due) override;
  void read_backlog(shard_id shard) override;
  void pass_on_heavy_decisions(shard_id shard) override;
  void dismiss_children(shard_id shard) override;
  void run_later(duration pause, std::function<void()> work) override;
  void run_blocking(std::function<void()> work) override;
  void run_heavy(work_tier tier, const work_owner& owner, std::function<void()> work) override;
  [[nodiscard]] std::size_t children_of(shard_id shard) const override;

  // These three are for an operator, and the play has none.
  void stop() override { throw broken_promise{"a simulated node is only ever killed"}; }
  void list_children(shard_id /*shard*/, std::size_t /*limit*/,
                     std::function<void(std::vector<actor_report>)> /*done*/) override {
    stop();
  }
  void order_child(const actor_address& /*actor*/, actor_order /*what*/,
                   std::function<void(actor_inspection)> /*done*/) override {
    stop();
  }

private:
  struct child {
    actor_gauges gauges;
    std::optional<decider> inside;
    duration last_arrival{};
  };

  void after(duration pause, std::function<void()> work);
  void release_if_idle(const actor_address& address);
  backlog_pump& pump_of(shard_id shard);

  stage* play_;
  std::shared_ptr<process> within_;
  services* around_;
  std::function<void(const message&)> routed_;
  std::function<void()> worked_;
  std::map<actor_address, child> children_;
  std::map<shard_id, backlog_pump> pumps_;
};

} // namespace reeve::simulation
