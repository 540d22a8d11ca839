#pragma once

#include "actors/scripts/frames.hpp"
#include "actors/scripts/job_part.hpp"
#include "actors/scripts/pending_job.hpp"

#include <deque>

namespace reeve::scripts {

/// The server's end of one worker. Dropping it kills the worker. Nothing here blocks, except
/// `start`.
class worker_link {
public:
  /// A job of the present turn.
  struct sent_job {
    job_ptr job;
    std::size_t tasks = 0;
    bool is_short_of_room = false;
    std::size_t results = 0;

    /// False for an ending that would have the job sent again for ever.
    [[nodiscard]] bool may_end_with(turn_ending ended, lane place) const;
  };

  static result<std::unique_ptr<worker_link>> start(launcher& launches, lane place,
                                                    const lane_size& size, bool is_for_documents);
  worker_link(std::unique_ptr<process_tree> process, descriptor channel, lane place,
              const lane_size& size, bool is_for_documents);

  /// Adds the job's next tasks to the turn, as many as fit.
  void add(job_ptr job, const turn_limits& limits);
  [[nodiscard]] bool has_room_in_turn() const;
  void start_turn();
  void end_turn(std::size_t heap_footprint);

  /// Both are false if the worker has gone, or has sent something that it must not.
  [[nodiscard]] bool send_more();
  [[nodiscard]] bool receive(const frame_reader::handler& take);

  [[nodiscard]] int channel() const { return channel_.get(); }
  [[nodiscard]] bool has_more_to_send() const { return !outgoing_.empty(); }
  [[nodiscard]] bool is_busy() const { return is_busy_; }
  [[nodiscard]] bool keeps(const std::string& key) const { return kept_.contains(key); }
  /// What it counts for against its lane's memory.
  [[nodiscard]] std::size_t memory() const;
  /// Whether this turn has used more CPU time than a worker that keeps its own limits could, or has
  /// long used none. Call it about once a second.
  [[nodiscard]] bool is_out_of_control();

  const lane place;
  const bool is_for_documents; ///< Otherwise for scripts.
  work_owner owner;            ///< The workspace never changes.
  std::deque<sent_job> jobs;
  std::vector<std::string> logs; ///< Of the result that comes next.
  bool has_ended_job = false;    ///< In this turn.
  std::string refusal;
  std::chrono::steady_clock::time_point idle_since;

private:
  struct kept_text {
    std::uint32_t number;
    std::size_t bytes;
    std::uint64_t last_turn;
  };
  /// The worker's CPU time at the checks in this turn.
  struct cpu_progress {
    duration first;
    duration last;
    std::size_t checks_at_standstill = 0;
  };
  /// Frames, and then a payload that is sent from where it lies.
  struct piece {
    std::string frames;
    std::string_view payload;
    std::shared_ptr<const void> owner;
  };

  [[nodiscard]] std::size_t count_fitting_tasks(const pending_job& job) const;
  std::uint32_t send_text(const script_input& input, const job_ptr& job);
  void forget_old_texts(std::size_t room_needed);
  std::string& frames_out();

  std::unique_ptr<process_tree> process_;
  descriptor channel_;
  lane_size size_;
  frame_reader reader_;
  std::deque<piece> outgoing_;
  std::size_t sent_of_first_ = 0;
  std::map<std::string, kept_text> kept_;
  std::size_t kept_bytes_ = 0;
  std::uint32_t last_text_ = 0;
  std::uint64_t turn_ = 0;
  std::size_t turn_bytes_ = 0;
  duration longest_task_{};
  std::optional<cpu_progress> progress_;
  std::size_t heap_footprint_ = 0;
  bool is_busy_ = false;
};

} // namespace reeve::scripts
