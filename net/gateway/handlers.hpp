#pragma once

#include "net/gateway/api_call.hpp"

/// One function for each operation of openapi.yaml, grouped by the file that holds it.
namespace reeve::api {

// about.cpp
void get_root(api_call& call);
void get_health(api_call& call);
void get_readiness(api_call& call);
void get_openapi(api_call& call);
void get_schema(api_call& call);

// metrics.cpp
void get_metrics(api_call& call);

// mcp_server.cpp
void post_mcp(api_call& call);
void post_served_mcp(api_call& call);

// admin.cpp
void get_nodes(api_call& call);
void drain_node(api_call& call);
void resume_node(api_call& call);
void get_shards(api_call& call);
void get_actors(api_call& call);
void get_actor(api_call& call);
void trace_actor(api_call& call);
void passivate_actor(api_call& call);
void restart_actor(api_call& call);
void get_timers(api_call& call);
void get_outbox(api_call& call);
/// Audits the request, and then does `get_backup`.
void request_backup(api_call& call);

// backup.cpp
void get_backup(api_call& call);

// pages.cpp
void get_asset(api_call& call);

// sessions.cpp
void post_session(api_call& call);
void get_session(api_call& call);
void erase_session(api_call& call);
void post_sign_in_link(api_call& call);

// hooks.cpp
void deliver_with_token(api_call& call);
void deliver_to_url(api_call& call);

// automations.cpp
void get_automations(api_call& call);
void put_automation(api_call& call);
void get_automation(api_call& call);
void erase_automation(api_call& call);
void pause_automation(api_call& call);
void resume_automation(api_call& call);
void get_versions(api_call& call);
void restore_version(api_call& call);
void get_trust(api_call& call);
void get_state(api_call& call);
void get_state_key(api_call& call);
void put_state_key(api_call& call);
void erase_state_key(api_call& call);
void get_once_keys(api_call& call);
void erase_once_key(api_call& call);
void get_webhook(api_call& call);
void rotate_webhook(api_call& call);
void get_form(api_call& call);
void post_form(api_call& call);
void get_chat_page(api_call& call);
void post_chat_page(api_call& call);
void get_chat_file(api_call& call);
void get_page_address(api_call& call);
void rotate_page_address(api_call& call);

// resources.cpp; the path says of which kind.
void get_resources(api_call& call);
void put_resource(api_call& call);
void get_resource(api_call& call);
void erase_resource(api_call& call);
void get_dispatches(api_call& call);

// polls.cpp
void get_poll(api_call& call);
void post_poll(api_call& call);

// watchers.cpp
void get_checks(api_call& call);
void post_check(api_call& call);
void get_notes(api_call& call);
void erase_note(api_call& call);
void get_messages(api_call& call);
void post_message(api_call& call);
void post_chat(api_call& call);

// threads.cpp
void get_threads(api_call& call);
void post_thread(api_call& call);
void get_thread(api_call& call);
void patch_thread(api_call& call);
void erase_thread(api_call& call);
void get_thread_messages(api_call& call);
void post_thread_message(api_call& call);

// tools.cpp
void get_tools(api_call& call);

// files.cpp
void post_upload(api_call& call);
void get_download(api_call& call);

void get_files(api_call& call);
void put_file(api_call& call);
void get_file(api_call& call);
void erase_file(api_call& call);

// people.cpp
void get_me(api_call& call);
void get_members(api_call& call);
void post_member(api_call& call);
void get_member(api_call& call);
void patch_member(api_call& call);
void erase_member(api_call& call);
void get_keys(api_call& call);
void post_key(api_call& call);
void erase_key(api_call& call);

// workspaces.cpp; without a name in the path, the caller's own.
void get_workspaces(api_call& call);
void post_workspace(api_call& call);
void get_workspace(api_call& call);
void patch_workspace(api_call& call);
void get_usage(api_call& call);
void get_audit(api_call& call);

// deliveries.cpp
void get_deliveries(api_call& call);
void get_delivery(api_call& call);
void get_delivery_payload(api_call& call);
void post_replay(api_call& call);

// run_values.cpp
void get_run_output(api_call& call);
void get_run_stimulus(api_call& call);
void get_step_output(api_call& call);

// runs.cpp
void post_run(api_call& call);
void get_runs(api_call& call);
void get_run(api_call& call);
void get_transcript(api_call& call);
void post_cancel(api_call& call);
void post_retry(api_call& call);
void post_event(api_call& call);

// stream.cpp
void stream_transcript(api_call& call);

// bulk.cpp
void cancel_runs(api_call& call);
void retry_runs(api_call& call);

// approvals.cpp
void get_approvals(api_call& call);
void get_approval(api_call& call);
void approve(api_call& call);
void reject(api_call& call);

// trials.cpp
void test_filter(api_call& call);
void preview_schedule(api_call& call);
void get_presets(api_call& call);

} // namespace reeve::api
