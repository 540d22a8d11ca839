#pragma once

#include "runtime/records/automation.hpp"
#include "runtime/records/step.hpp"
#include "tests/simulation/consents.hpp"
#include "tests/simulation/counters.hpp"
#include "tests/simulation/disk.hpp"
#include "tests/simulation/families.hpp"
#include "tests/simulation/feed.hpp"
#include "tests/simulation/jobs.hpp"
#include "tests/simulation/key_holders.hpp"

namespace reeve::simulation {

/// Holds Reeve to its promises. It hears what people ask and what services get, sees each row as it
/// becomes durable, and throws `broken_promise`.
class auditor {
public:
  auditor(stage& play, disk& shared, const jobs& work);

  /// As they are on the disk.
  std::map<run_id, run_record> runs;
  std::map<std::string, std::pair<approval_id, approval_record>> pending_approvals;
  /// Set if handovers are the only fault of a node, so that every call must be seen to its end.
  bool expects_no_crash = false;
  feed posts;

  // From people. A yes counts from when it is sent, since its reply may be lost.

  void said_yes(const approval_id& id, const approval_record& asked);
  void said_to_go_on_without(const approval_record& in_doubt);
  void agreed_to(const run_id& run, std::uint64_t member, charges meant);
  /// A retry with `from_step`. It gives leave for new children, but for no write.
  void asked_to_start_afresh(const run_record& run);
  /// A retry with `repeat_writes`. One without it gives leave for nothing.
  void asked_to_repeat_writes(const run_record& run);
  void acknowledged_run(const run_id& id);
  void acknowledged_delivery(const std::string& order, bool is_wanted);
  void acknowledged_decision(const approval_id& id, approval_status status);
  void acknowledged_vote(const approval_id& id, std::uint64_t member);

  // From services.

  /// Gives the number of the call's bill, which stands at `most` until it is settled.
  std::size_t called(const run_id& run, const call& request, money most, std::int64_t days);
  void settle(std::size_t bill, money cost);
  /// The service did nothing, and said so or never heard of it.
  void had_no_effect(const http_request& request);
  void heard_event(const std::string& body);

  /// Whether nothing on the disk waits for anything but a distant timer.
  [[nodiscard]] bool is_all_done() const;
  [[nodiscard]] std::string what_is_left() const;
  void check_at_the_end();

private:
  struct deed {
    std::size_t times_done = 0;
    std::set<std::string> leave_to_repeat;  ///< Approvals in doubt.
    std::set<std::string> leave_to_do_anew; ///< Approvals of a call that its model insisted on.
    bool is_approved = false;
    bool is_finished = false;
    bool is_given_up = false; ///< A person chose to go on without knowing.
    std::string idempotency_key;
    std::map<run_id, std::string> bodies;
  };
  struct bill {
    std::vector<run_id> payers;
    money cost = 0;
  };

  void see(const std::string& key, const row_change& change);
  void see_run(run_record run);
  void see_new_run(const run_record& run);
  void see_ended_run(const run_record& run);
  void see_step(const std::string& key, const step_record& step);
  void see_approval(const approval_id& id, approval_record approval);
  void see_delivery(const delivery_record& logged);
  /// Whether the run has yet to end. One whose automation was deleted never does.
  [[nodiscard]] bool is_unfinished(const run_record& run) const;
  void check_request(const run_record& run, const http_request& request);
  void check_deed(const run_record& run, const std::string& name, const http_request& request);
  [[nodiscard]] money billed(const std::function<bool(const run_id&)>& counts) const;
  void check_books() const;
  void check_slots() const;

  stage* play_;
  disk* disk_;
  const jobs* work_;
  std::map<std::string, deed> deeds_;
  /// How often people have said `repeat_writes`.
  std::map<std::string, std::size_t> repeats_by_order_;
  std::map<run_id, std::size_t> repeats_by_run_;
  std::map<std::string, std::size_t> fresh_starts_by_order_;
  /// The deeds that may have had an effect under each idempotency key.
  std::map<std::string, std::vector<std::string>> deeds_by_key_;
  std::map<run_id, std::size_t> times_retried_;
  std::map<std::string, run_id> run_of_order_;
  std::set<std::string> logged_orders_;
  std::set<instant> logged_slots_;
  std::map<std::string, approval_status> decisions_;
  std::set<std::string> acknowledged_decisions_;
  std::set<std::pair<std::string, std::uint64_t>> stored_votes_;
  std::set<std::string> runs_heard_of_;
  std::set<automation_id> deleted_;
  std::vector<bill> bills_;
  /// The keys of what must be gone in the end.
  std::set<std::string> loose_ends_;
  families families_{*play_, runs, deleted_};
  counters counters_{*play_, *disk_};
  key_holders key_holders_{*play_};
  consents consents_;
};

/// Of an `http://127.0.0.1:PORT` URL, without its query.
std::string_view path_of(const http_request& request);

} // namespace reeve::simulation
