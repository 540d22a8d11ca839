#pragma once

#include "tools/cli/context.hpp"

#include <optional>
#include <string>
#include <vector>

/// The commands. An empty text in their options means that it was not given.
namespace reeve::cli {

struct serve_flags {
  std::string config;
  std::string listen;
  std::string public_url;
  std::string tls_cert;
  std::string tls_key;
  std::vector<std::string> allow_hosts;
  std::string min_interval;
};

exit_code start_server(context& cli, const serve_flags& flags);

// Definitions in files.

struct apply_options {
  std::vector<std::string> sources; ///< Files, folders, and `-` for standard input.
  bool dry_run = false;
};

exit_code write_example(context& cli, const std::string& file);
exit_code validate_files(context& cli, const apply_options& options);
exit_code apply_files(context& cli, const apply_options& options);

// Runs.

enum class watch_mode { wait, follow, leave };

struct run_options {
  std::string automation;
  std::string payload;
  std::vector<std::string> inputs; ///< Each is `NAME=VALUE`.
  watch_mode watch = watch_mode::wait;
};

struct list_options {
  std::string automation;
  std::string run;
  std::string status; ///< For deliveries, the outcome.
  std::size_t limit = 20;
};

/// One run, or every run of an automation that has a status.
struct run_selection {
  std::string run;
  std::string automation;
  std::string status;
};

struct retry_options {
  run_selection runs;
  std::string from_step;
  bool repeat_writes = false;
  watch_mode watch = watch_mode::wait;
};

struct event_options {
  std::string run;
  std::string name;
  std::string payload;
};

exit_code start_run(context& cli, const run_options& options);
exit_code list_runs(context& cli, const list_options& options);
exit_code show_run(context& cli, const std::string& run);
exit_code show_logs(context& cli, const std::string& run, bool follow);
exit_code cancel_runs(context& cli, const run_selection& runs);
exit_code retry_runs(context& cli, const retry_options& options);
exit_code send_event(context& cli, const event_options& options);
exit_code replay_delivery(context& cli, const std::string& delivery, watch_mode watch);

// Approvals.

struct decision_options {
  std::string target; ///< An approval, a run, or empty for the only one that is pending.
  std::string comment;
  bool skip = false;
};

exit_code list_approvals(context& cli, const list_options& options);
exit_code approve(context& cli, const decision_options& options);
exit_code reject(context& cli, const decision_options& options);

// Saved automations, models and secrets.

exit_code list_automations(context& cli);
exit_code list_models(context& cli);
exit_code list_secrets(context& cli);
exit_code list_versions(context& cli, const list_options& options);
exit_code get_resource(context& cli, const std::string& kind, const std::string& name);
exit_code delete_resource(context& cli, const std::string& kind, const std::string& name);
exit_code pause_automation(context& cli, const std::string& name);
exit_code resume_automation(context& cli, const std::string& name);
/// Without `shared`, a secret that exists stays as shared as it was.
exit_code set_secret(context& cli, const std::string& name, std::optional<bool> shared);

// Triggers.

struct schedule_options {
  std::string subject; ///< A cron expression or an automation's name.
  std::string timezone;
  std::size_t count = 5;
};

exit_code show_webhook(context& cli, const std::string& name, bool rotate);
exit_code list_deliveries(context& cli, const list_options& options);
exit_code show_schedule(context& cli, const schedule_options& options);
exit_code test_filter(context& cli, const std::string& expression, const std::string& payload);

} // namespace reeve::cli
