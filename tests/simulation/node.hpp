#pragma once

#include "runtime/steps/table.hpp"

#include "actors/blob_sweep.hpp"
#include "actors/shard_host.hpp"
#include "tests/simulation/played_scripts.hpp"
#include "tests/simulation/site.hpp"

namespace reeve::simulation {

vault master_key();

/// One process, from its start to its death.
class node final : private neighbours {
public:
  node(site& around, std::size_t its_place);

  const std::size_t place;
  const std::shared_ptr<process> life = std::make_shared<process>();
  duration clock_offset{};
  bool has_lease = true;

  [[nodiscard]] bool is_awake() const {
    return life->is_alive && life->frozen_until <= play_->elapsed();
  }
  [[nodiscard]] bool is_idle() { return host_.is_idle() && scripts_.is_idle(); }
  [[nodiscard]] bool has_script_jobs() const { return !scripts_.is_idle(); }
  shard_host& host() { return host_; }
  node_context& context() { return context_; }
  void after(duration pause, std::function<void()> work);
  /// Takes the shard under a new epoch. False if the store fails.
  bool open(shard_id shard);
  /// Has the journal go on, if it has anything to do.
  void step_journal_soon();

private:
  [[nodiscard]] bool is_current() const override { return has_lease; }
  void forward(message sent) override { site_->forward(*this, std::move(sent)); }
  void try_later(std::function<void()> work) override { after(250ms, std::move(work)); }
  void spread(const write_batch& durable, std::function<void()> then) override;
  void lost(shard_id /*shard*/, const std::string& /*why*/) override { site_->tend_soon(); }
  void abort_elsewhere(const run_id& run) override;
  /// The played model streams nothing.
  void show_text_everywhere(const run_id& /*run*/, std::string /*step*/,
                            std::string /*text*/) override {}

  node_limits pick_limits();
  host_machinery machinery();
  void sweep_blobs();
  void see_routed(const message& sent);

  site* site_;
  stage* play_;
  faulty_store store_;
  node_context context_{master_key(), "http://127.0.0.1:7338", step_kinds(), pick_limits()};
  blob_sweep sweep_{store_};
  std::unique_ptr<executor> calls_;
  played_scripts scripts_{*play_, life};
  bool is_step_planned_ = false;
  node_report report_;
  /// The rows of the runs that were suspended when their shard was taken.
  std::map<run_id, std::string> found_suspended_;
  shard_host host_;
};

} // namespace reeve::simulation
