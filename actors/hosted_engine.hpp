#pragma once

#include "actors/actor_engine.hpp"
#include "actors/blob_sweep_thread.hpp"
#include "actors/inspection.hpp"

namespace reeve {

/// The behaviour that the single-node and the cluster engine share. The subclass must stop the
/// host.
class hosted_engine : public actor_engine, public operations, protected neighbours {
public:
  explicit hosted_engine(parts given)
      : parts_(std::move(given)), host_(parts_.rows, parts_.node, parts_.calls, *this) {}

  void send(message sent) override { host_.send(std::move(sent)); }
  [[nodiscard]] instant now() const override { return host_.now(); }
  row_source& rows() override { return parts_.rows; }
  void run_heavy(work_tier tier, const work_owner& owner, std::function<void()> work) override;
  blob_pin write_blobs(const new_blobs& made) override { return parts_.rows.write_blobs(made); }
  node_context& node() override { return parts_.node; }
  operations& admin() override { return *this; }
  void execute(permit allowed, std::function<void(call_outcome)> done) override {
    host_.execute(std::move(allowed), std::move(done));
  }
  [[nodiscard]] const outcome_counts& outcomes() const override { return host_.outcomes(); }
  [[nodiscard]] std::optional<stall> find_stall() const override { return host_.find_stall(true); }
  void dump(const row_visitor& visit, const blob_visitor& visit_blob) override {
    parts_.rows.dump(visit, visit_blob);
  }
  [[nodiscard]] blob_totals stored_blobs() const override { return sweep_.totals(); }
  void finish_calls(duration patience) override;
  bool wait_until_idle(duration patience) override;

protected:
  parts parts_;
  shard_host host_;

private:
  blob_sweep_thread sweep_{parts_.rows};
};

} // namespace reeve
