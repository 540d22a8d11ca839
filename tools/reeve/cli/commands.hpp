#pragma once

#include "tools/reeve/cli/invocation.hpp"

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
  std::string memory_limit;
  std::string drain_timeout;
  std::string store;
  std::string cluster_listen;
  std::string cluster_certs;
  std::string files;
  std::string log_format;
  bool safe = false;
};

exit_code start_server(invocation& cli, const serve_flags& flags);
exit_code make_sign_in_link(invocation& cli);

// Definitions in files.

struct apply_options {
  std::vector<std::string> sources; ///< Files, folders, and `-` for standard input.
  std::vector<std::string> more_sources;
  bool dry_run = false;
};

exit_code write_example(invocation& cli, const std::string& file);
exit_code validate_files(invocation& cli, const apply_options& options);
exit_code apply_files(invocation& cli, const apply_options& options);

// Runs.

/// For a command that makes a run. By default it waits until that ends or is suspended.
struct launch_options {
  bool follow = false;
  bool no_wait = false;
  bool dry_run = false;
};

struct run_options {
  std::string automation;
  std::string payload;
  std::vector<std::string> inputs; ///< Each is `NAME=VALUE`.
  launch_options launch;
};

struct list_options {
  std::string automation;
  std::string run;
  std::string status;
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
  launch_options launch;
};

struct replay_options {
  std::string delivery;
  launch_options launch;
};

struct output_options {
  std::string run;
  std::string step; ///< An address, or empty for the run's own output.
  bool stimulus = false;
};

struct logs_options {
  std::string run;
  bool follow = false;
};

struct event_options {
  std::string run;
  std::string name;
  std::string payload;
};

exit_code start_run(invocation& cli, const run_options& options);
exit_code list_runs(invocation& cli, const list_options& options);
exit_code show_run(invocation& cli, const std::string& run);
exit_code show_output(invocation& cli, const output_options& options);
exit_code show_logs(invocation& cli, const logs_options& options);
exit_code cancel_runs(invocation& cli, const run_selection& runs);
exit_code retry_runs(invocation& cli, const retry_options& options);
exit_code send_event(invocation& cli, const event_options& options);
exit_code replay_delivery(invocation& cli, const replay_options& options);

// Approvals.

struct decision_options {
  std::string target; ///< An approval, its run or check, or empty for the only one that is pending.
  std::optional<std::string> comment;
  bool skip = false;
  bool stop = false;
  std::vector<std::string> edits;
  std::vector<std::string> drop;
  std::vector<std::string> inputs;
  std::string revision;
};

exit_code list_approvals(invocation& cli, const list_options& options);
exit_code approve(invocation& cli, const decision_options& options);
exit_code reject(invocation& cli, const decision_options& options);

// Polls.

struct poll_options {
  std::string automation;
  bool only_shows = false;
};

exit_code poll_now(invocation& cli, const poll_options& options);

// Watchers.

struct checks_options {
  std::string automation;
  bool quiet = false;
  std::size_t limit = 20;
};

struct check_options {
  std::string automation;
  bool no_wait = false;
};

struct note_options {
  std::string automation;
  std::string id;
};

struct message_options {
  std::string automation; ///< Without `text`, this is the message, and it names the watcher.
  std::string text;
};

exit_code list_checks(invocation& cli, const checks_options& options);
exit_code check_now(invocation& cli, const check_options& options);
exit_code list_notes(invocation& cli, const std::string& automation);
exit_code delete_note(invocation& cli, const note_options& options);
exit_code message_watcher(invocation& cli, const message_options& options);
exit_code list_messages(invocation& cli, const list_options& options);

// Threads.

struct threads_options {
  bool automations = false;
  bool archived = false;
  std::size_t limit = 20;
};

struct new_thread_options {
  std::string text;
  std::string title;
  std::string model;
  std::vector<std::string> tools;
  bool shared = false;
  std::string file; ///< More settings, which the other options override.
  launch_options launch;
};

struct thread_options {
  std::string thread;
  std::string text; ///< A message or a title.
  std::size_t limit = 20;
  launch_options launch;
};

exit_code list_threads(invocation& cli, const threads_options& options);
exit_code show_thread(invocation& cli, const thread_options& options);
exit_code start_thread(invocation& cli, const new_thread_options& options);
exit_code message_thread(invocation& cli, const thread_options& options);
exit_code rename_thread(invocation& cli, const thread_options& options);
exit_code share_thread(invocation& cli, const std::string& id);
exit_code unshare_thread(invocation& cli, const std::string& id);
exit_code archive_thread(invocation& cli, const std::string& id);
exit_code unarchive_thread(invocation& cli, const std::string& id);
exit_code delete_thread(invocation& cli, const std::string& id);

// Saved automations, models, connectors, subscriptions and secrets.

struct resource_name {
  std::string kind;
  std::string name;
};

struct secret_options {
  std::string name;
  std::optional<bool> shared; ///< Without it, a secret that exists stays as shared as it was.
};

exit_code list_automations(invocation& cli);
exit_code list_models(invocation& cli);
exit_code list_connectors(invocation& cli);
exit_code list_tools(invocation& cli, const std::string& connector);
exit_code list_subscriptions(invocation& cli);
/// The log of what was sent for the subscription or connector at that path.
exit_code list_sent(invocation& cli, const std::string& sender_path, std::size_t limit);
exit_code list_secrets(invocation& cli);
exit_code list_versions(invocation& cli, const list_options& options);
exit_code get_resource(invocation& cli, const resource_name& wanted);
exit_code delete_resource(invocation& cli, const resource_name& wanted);
exit_code pause_automation(invocation& cli, const std::string& name);
exit_code resume_automation(invocation& cli, const std::string& name);
exit_code show_trust(invocation& cli, const std::string& name);
exit_code set_secret(invocation& cli, const secret_options& options);

// What automations read and remember.

struct variable_options {
  std::string name;
  std::string value;
};

struct state_options {
  std::string automation;
  std::string key;
  std::string value;
  std::string ttl;
  std::size_t limit = 0;
};

struct once_key_options {
  std::string automation;
  std::string step;
  std::string status;
  std::string key;
  std::size_t limit = 0;
};

exit_code list_variables(invocation& cli);
exit_code set_variable(invocation& cli, const variable_options& options);
exit_code list_state(invocation& cli, const state_options& options);
exit_code get_state(invocation& cli, const state_options& options);
exit_code set_state(invocation& cli, const state_options& options);
exit_code delete_state(invocation& cli, const state_options& options);
exit_code list_once_keys(invocation& cli, const once_key_options& options);
exit_code free_once_key(invocation& cli, const once_key_options& options);

// Triggers.

struct schedule_options {
  std::string subject; ///< A cron expression or an automation's name.
  std::string timezone;
  std::size_t count = 5;
};

struct webhook_options {
  std::string automation;
  bool rotate = false;
};

/// What an automation received, or what was sent for a subscription or a connector.
struct deliveries_options {
  std::string automation;
  std::string outcome;
  std::string subscription;
  std::string connector;
  std::size_t limit = 20;
};

struct filter_options {
  std::string expression;
  std::string payload;
};

exit_code show_webhook(invocation& cli, const webhook_options& options);
exit_code show_page(invocation& cli, const webhook_options& options);
exit_code list_deliveries(invocation& cli, const deliveries_options& options);
exit_code show_schedule(invocation& cli, const schedule_options& options);
exit_code test_filter(invocation& cli, const filter_options& options);

// Files.

struct download_options {
  std::string id;
  std::string output; ///< A path; empty for standard output.
};

exit_code upload_file(invocation& cli, const std::string& file);
exit_code download_file(invocation& cli, const download_options& options);

// The Library.

struct upload_options {
  std::string file;
  std::string path; ///< If it is empty or ends in a slash, the file's name is added.
};

exit_code list_files(invocation& cli, const std::string& prefix);
exit_code get_file(invocation& cli, const std::string& path);
exit_code put_file(invocation& cli, const upload_options& options);
exit_code delete_file(invocation& cli, const std::string& path);

// People. A member is named by email or id.

struct member_options {
  std::string member;
  std::string email;
  std::string name;
  std::string role;
  std::optional<std::string> slack_user_id; ///< An empty text removes it.
  std::optional<bool> commit_credit;
};

struct key_options {
  std::string name;
  std::string member;
};

exit_code show_caller(invocation& cli);
exit_code list_members(invocation& cli);
exit_code add_member(invocation& cli, const member_options& options);
exit_code change_member(invocation& cli, const member_options& options);
exit_code remove_member(invocation& cli, const std::string& member);
exit_code list_keys(invocation& cli);
exit_code create_key(invocation& cli, const key_options& options);
exit_code revoke_key(invocation& cli, const std::string& id);

// Workspaces.

struct workspace_options {
  std::string workspace;             ///< Empty for the key's own.
  std::vector<std::string> settings; ///< Each is `NAME=VALUE`, and overrides the file.
  std::string file;
  std::string owner;
};

struct usage_options {
  std::string automation;
  std::string from;
  std::string to;
};

exit_code show_workspace(invocation& cli, const workspace_options& options);
exit_code change_workspace(invocation& cli, const workspace_options& options);
exit_code create_workspace(invocation& cli, const workspace_options& options);
exit_code list_workspaces(invocation& cli);
exit_code show_usage(invocation& cli, const usage_options& options);
exit_code list_audit(invocation& cli, const list_options& options);

} // namespace reeve::cli
