#pragma once

#include "actors/scripts/worker_link.hpp"

#include <set>

namespace reeve::scripts {

/// Gives jobs their turns at the workers. It belongs to the pool's thread. Dropping it ends every
/// job and worker.
class dispatcher {
public:
  dispatcher(launcher& launches, const script_pool_options& options,
             std::shared_ptr<result_share> share);
  ~dispatcher();
  dispatcher(const dispatcher&) = delete;
  dispatcher& operator=(const dispatcher&) = delete;

  void add(job_ptr job);
  void abort(const std::string& group);
  /// Starts every turn that can start.
  void dispatch();
  /// Those whose new jobs must wait for a turn that is under way.
  [[nodiscard]] std::vector<work_owner> owners_at_limit() const;
  /// Waits for the workers, and handles what they send. True if `bell` has become readable.
  bool wait(int bell);

private:
  struct lane_state {
    lane_size size;
    fair_queue<job_ptr> queue;
  };
  using link_ptr = std::unique_ptr<worker_link>;

  // These are in dispatcher.cpp, and start turns.
  lane_state& state_of(lane place) { return lanes_.at(static_cast<std::size_t>(place)); }
  [[nodiscard]] bool has_slot(lane place, const work_owner& owner) const;
  void route(job_ptr job);
  void start_turn(lane place, job_ptr first);
  result<worker_link*> worker_for(lane place, const pending_job& job);
  [[nodiscard]] turn_limits limits_for(const pending_job& job) const;
  void sweep_workers();

  // These are in dispatcher_replies.cpp, and end them.
  bool take_frame(worker_link& link, const frame_header& header, std::string payload);
  bool take_result(worker_link& link, const frame_header& header, std::string payload);
  void end_part(job_ptr job, turn_ending ended);
  void end_stuck_part(job_ptr job);
  void end_starved_part(job_ptr job);
  void hand_back(worker_link& link);
  void bury(worker_link& link);
  void count_death(job_ptr job, const std::string& cause);
  void keep_result(pending_job& job, script_result result);
  void fail_next_task(pending_job& job, std::string message);
  void finish(pending_job& job, bool has_results);

  launcher& launches_;
  std::shared_ptr<result_share> share_;
  std::array<lane_state, all_lanes.size()> lanes_;
  std::vector<link_ptr> links_;
  std::multimap<std::string_view, job_ptr> open_jobs_; ///< By group.
  std::vector<job_ptr> waiting_for_room_;
  /// Inputs that an ordinary worker proved too small for, so later jobs need not try one.
  std::set<std::pair<workspace_id, std::string>> bulky_inputs_;
  std::string random_bytes_;
  std::chrono::steady_clock::time_point next_sweep_;
};

} // namespace reeve::scripts
