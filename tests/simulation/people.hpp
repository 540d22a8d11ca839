#pragma once

#include "tests/simulation/auditor.hpp"
#include "tests/simulation/site.hpp"

namespace reeve::simulation {

/// Those who use Reeve. Like any careful client, they send a request again until it gets a
/// response, under a key where a repeat would matter.
class people {
public:
  people(stage& play, site& nodes, disk& shared, auditor& audit, const jobs& work)
      : play_(&play), nodes_(&nodes), disk_(&shared), audit_(&audit), work_(&work) {}

  /// Plays until the definitions are saved, and plans the deletion of one of them.
  void set_up();
  /// Delivers, starts, cancels, retries, feeds an event or asks for a check.
  void do_something();
  void start(const std::string& name);
  /// Takes up each approval that is new, or that somebody has changed or voted for.
  void read_inbox();
  /// Retries some of the runs that have newly failed or been cancelled.
  void look_at_failures();
  /// Pauses what would start runs for ever.
  void go_home();

  [[nodiscard]] bool are_waiting() const { return unanswered_ > 0; }

private:
  using listener = std::function<void(const response&)>;
  using person = std::shared_ptr<const member_record>;

  void ask(const message& sent, listener heard = {});
  void keep_asking(const message& sent, const std::shared_ptr<listener>& heard);
  void ask_and_wait(const message& sent);
  [[nodiscard]] message to_automation(const std::string& name, automation_command command,
                                      const std::string& key = {}) const;
  void add_admin(const std::string& email);
  void deliver();
  /// Starts a few runs of one automation at once, so that they change the same rows.
  void start_side_by_side();
  /// Starts a few runs of `fleeting`, and deletes it while they are busy.
  void delete_busy_automation();
  void meddle();
  void plan_polling();
  /// Polls by hand, edits the automation, or pauses it for a while.
  void meddle_with_feed();
  /// Waits until each item has its run.
  void pause_drained_feed();
  void cancel(const run_id& id);
  void retry(const run_id& id);
  /// One who has not approved it yet.
  person pick_approver(const approval_record& asked);
  void decide(const approval_id& id, const approval_record& asked, const person& who);

  stage* play_;
  site* nodes_;
  disk* disk_;
  auditor* audit_;
  const jobs* work_;
  person owner_;
  std::vector<person> members_; ///< In the order of their numbers.
  std::map<std::string, automation_id> automations_;
  /// Each with its revision and the number of its votes.
  std::set<std::tuple<std::string, std::uint32_t, std::size_t>> approvals_seen_;
  std::set<run_id> failures_seen_;
  std::size_t orders_ = 0;
  std::size_t retries_ = 0;
  std::size_t unanswered_ = 0;
};

} // namespace reeve::simulation
