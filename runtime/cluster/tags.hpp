#pragma once

#include "runtime/cluster/wire.hpp"
#include <algorithm>
#include <array>

/// The number that stands for each alternative of a variant between nodes. A tag is never changed
/// or used again, so alternatives may be added and moved freely. One without a tag does not
/// compile.
namespace reeve::wire {

/// Timers, the outcomes of events and what a host tells its own runs are decided on the node where
/// they arise.
template <class T>
concept stays_on_node = timer_message<T> || std::is_same_v<T, dispatch_finished> ||
                        std::is_same_v<T, begin_turn> || std::is_same_v<T, end_turn> ||
                        std::is_same_v<T, kept_waiting> || std::is_same_v<T, scripts_finished>;

inline constexpr int no_tag = -1;

template <class T>
inline constexpr int tag_of = no_tag;

// clang-format off
// Messages.
template <> inline constexpr int tag_of<automation_message> = 0;
template <> inline constexpr int tag_of<run_message> = 1;
template <> inline constexpr int tag_of<workspace_message> = 2;
template <> inline constexpr int tag_of<watcher_message> = 3;
template <> inline constexpr int tag_of<dispatcher_message> = 4;
template <> inline constexpr int tag_of<ledger_message> = 5;

// To automations.
template <> inline constexpr int tag_of<save_automation> = 0;
template <> inline constexpr int tag_of<delete_automation> = 1;
template <> inline constexpr int tag_of<show_automation> = 2;
template <> inline constexpr int tag_of<set_paused> = 3;
template <> inline constexpr int tag_of<show_trust> = 4;
template <> inline constexpr int tag_of<show_webhook> = 5;
template <> inline constexpr int tag_of<start_run> = 6;
template <> inline constexpr int tag_of<retry_run> = 7;
template <> inline constexpr int tag_of<take_delivery> = 8;
template <> inline constexpr int tag_of<replay_delivery> = 9;
template <> inline constexpr int tag_of<start_thread> = 10;
template <> inline constexpr int tag_of<message_thread> = 11;
template <> inline constexpr int tag_of<change_thread> = 12;
template <> inline constexpr int tag_of<delete_thread> = 13;
template <> inline constexpr int tag_of<enter_thread> = 14;
template <> inline constexpr int tag_of<leave_thread> = 15;
template <> inline constexpr int tag_of<link_pull_request> = 16;
template <> inline constexpr int tag_of<archive_thread> = 17;
template <> inline constexpr int tag_of<post_to_thread> = 18;
template <> inline constexpr int tag_of<start_child> = 19;
template <> inline constexpr int tag_of<change_state> = 20;
template <> inline constexpr int tag_of<free_once_key> = 21;
template <> inline constexpr int tag_of<poll_now> = 32;
template <> inline constexpr int tag_of<take_tool_call> = 22;

// To runs.
template <> inline constexpr int tag_of<resume_run> = 0;
template <> inline constexpr int tag_of<cancel_run> = 1;
template <> inline constexpr int tag_of<decide_approval> = 2;
template <> inline constexpr int tag_of<feed_event> = 3;
template <> inline constexpr int tag_of<abandon_run> = 4;
template <> inline constexpr int tag_of<budget_granted> = 5;
template <> inline constexpr int tag_of<budget_refused> = 6;
template <> inline constexpr int tag_of<budget_queued> = 7;
template <> inline constexpr int tag_of<reserve_again> = 8;
template <> inline constexpr int tag_of<thread_entered> = 9;
template <> inline constexpr int tag_of<thread_busy> = 10;
template <> inline constexpr int tag_of<thread_refused> = 11;
template <> inline constexpr int tag_of<call_finished> = 12;
template <> inline constexpr int tag_of<child_reported> = 13;
template <> inline constexpr int tag_of<money_lent> = 14;
template <> inline constexpr int tag_of<stop_child> = 15;

// To workspaces.
template <> inline constexpr int tag_of<ensure_owner> = 0;
template <> inline constexpr int tag_of<create_workspace> = 1;
template <> inline constexpr int tag_of<change_settings> = 2;
template <> inline constexpr int tag_of<show_usage> = 3;
template <> inline constexpr int tag_of<save_member> = 4;
template <> inline constexpr int tag_of<remove_member> = 5;
template <> inline constexpr int tag_of<make_key> = 6;
template <> inline constexpr int tag_of<revoke_key> = 7;
template <> inline constexpr int tag_of<claim_seat> = 8;
template <> inline constexpr int tag_of<save_resource> = 9;
template <> inline constexpr int tag_of<delete_resource> = 10;
template <> inline constexpr int tag_of<note_change> = 11;
template <> inline constexpr int tag_of<remember_response> = 12;
template <> inline constexpr int tag_of<keep_upload> = 13;

// To ledgers.
template <> inline constexpr int tag_of<reserve_budget> = 0;
template <> inline constexpr int tag_of<withdraw_budget_request> = 1;
template <> inline constexpr int tag_of<settle_budget> = 2;
template <> inline constexpr int tag_of<daily_cap_changed> = 3;

// To watchers.
template <> inline constexpr int tag_of<check_now> = 0;
template <> inline constexpr int tag_of<message_watcher> = 1;
template <> inline constexpr int tag_of<forget_note> = 2;

// To event dispatchers.
template <> inline constexpr int tag_of<say_in_slack> = 0;

// Requests.
template <> inline constexpr int tag_of<decide> = 0;
template <> inline constexpr int tag_of<refresh> = 1;
template <> inline constexpr int tag_of<watch> = 2;
template <> inline constexpr int tag_of<unwatch> = 3;
template <> inline constexpr int tag_of<run_changed> = 4;
template <> inline constexpr int tag_of<run_text> = 5;
template <> inline constexpr int tag_of<give_status> = 6;
template <> inline constexpr int tag_of<list_actors> = 7;
template <> inline constexpr int tag_of<order_actor> = 8;
template <> inline constexpr int tag_of<abort_calls> = 9;

// Replies.
template <> inline constexpr int tag_of<no_reply> = 0;
template <> inline constexpr int tag_of<done> = 1;
template <> inline constexpr int tag_of<not_here> = 2;
template <> inline constexpr int tag_of<not_understood> = 3;
template <> inline constexpr int tag_of<response> = 4;
template <> inline constexpr int tag_of<node_status> = 5;
template <> inline constexpr int tag_of<std::vector<actor_report>> = 6;
template <> inline constexpr int tag_of<actor_inspection> = 7;

// Actors' addresses.
template <> inline constexpr int tag_of<home_id> = 0;
template <> inline constexpr int tag_of<run_id> = 1;
template <> inline constexpr int tag_of<workspace_id> = 2;
template <> inline constexpr int tag_of<automation_id> = 3;
template <> inline constexpr int tag_of<shard_id> = 4;
template <> inline constexpr int tag_of<ledger_id> = 5;

// What the gateway found a delivery to be.
template <> inline constexpr int tag_of<refused_delivery> = 0;
template <> inline constexpr int tag_of<handshake> = 1;
template <> inline constexpr int tag_of<accepted_delivery> = 2;

// The outcomes of calls.
template <> inline constexpr int tag_of<http_response> = 0;
template <> inline constexpr int tag_of<model_reply> = 1;
template <> inline constexpr int tag_of<mcp_reply> = 2;
template <> inline constexpr int tag_of<command_result> = 3;
template <> inline constexpr int tag_of<call_failure> = 4;
template <> inline constexpr int tag_of<library_reply> = 5;
// clang-format on

/// Whether each alternative that can leave its node has a tag, and no two have the same.
template <class... Alternatives>
constexpr bool has_own_tags(const std::variant<Alternatives...>* /*variant*/) {
  constexpr std::array tags{tag_of<Alternatives>...};
  return ((stays_on_node<Alternatives> || (tag_of<Alternatives> != no_tag &&
                                           std::ranges::count(tags, tag_of<Alternatives>) == 1)) &&
          ...);
}

} // namespace reeve::wire
