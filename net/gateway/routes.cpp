#include "net/gateway/routes.hpp"

#include "net/gateway/handlers.hpp"
#include "runtime/base/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace reeve::api {
namespace {

using enum place;
using enum effort;
constexpr auto viewer = member_role::viewer;
constexpr auto member = member_role::member;
constexpr auto admin = member_role::admin;
constexpr auto owner = member_role::owner;
constexpr auto operator_only = audience::server_operator;
constexpr std::optional<member_role> anyone;

// The first route that matches is used.
constexpr auto routes = std::to_array<route>({
    {"POST", "/v1/automations/{name}/runs", member, post_run, anywhere, starts_work},
    {"POST", "/hooks", anyone, deliver_with_token, own_choice, starts_work},
    {"POST", "/hooks/{secret}", anyone, deliver_to_url, own_choice, starts_work},
    {"GET", "/hooks/{secret}", anyone, deliver_to_url, own_choice, starts_work},
    {"PUT", "/hooks/{secret}", anyone, deliver_to_url, own_choice, starts_work},
    {"PATCH", "/hooks/{secret}", anyone, deliver_to_url, own_choice, starts_work},
    {"DELETE", "/hooks/{secret}", anyone, deliver_to_url, own_choice, starts_work},
    {"OPTIONS", "/hooks/{secret}", anyone, deliver_to_url},

    // Each page says itself who may use it.
    {"GET", "/forms/{secret}", anyone, get_form},
    {"POST", "/forms/{secret}", anyone, post_form, own_choice, starts_work},
    {"GET", "/chats/{secret}", anyone, get_chat_page},
    {"POST", "/chats/{secret}", anyone, post_chat_page, own_choice, starts_work},
    {"GET", "/chats/{secret}/files/{message}/{id}", anyone, get_chat_file},

    {"GET", "/", anyone, get_root, anywhere},
    {"GET", "/healthz", anyone, get_health, anywhere},
    {"GET", "/readyz", anyone, get_readiness, anywhere},
    {"GET", "/openapi.json", anyone, get_openapi},
    {"GET", "/schema.json", anyone, get_schema},
    {"GET", "/assets/{path}", anyone, get_asset},

    {"POST", "/v1/session", anyone, post_session},
    {"GET", "/v1/session", viewer, get_session, anywhere},
    {"DELETE", "/v1/session", viewer, erase_session, anywhere},
    {"POST", "/v1/sign-in-links", viewer, post_sign_in_link},
    {"POST", "/mcp", viewer, post_mcp},
    {"POST", "/mcp/{name}", anyone, post_served_mcp, worker, starts_work},
    {"GET", "/metrics", viewer, get_metrics, worker, light, audience::operators_workspace},

    {"GET", "/v1/automations", viewer, get_automations},
    {"PUT", "/v1/automations/{name}", member, put_automation},
    {"GET", "/v1/automations/{name}", viewer, get_automation, anywhere},
    {"DELETE", "/v1/automations/{name}", member, erase_automation, anywhere},
    {"POST", "/v1/automations/{name}/pause", member, pause_automation, anywhere},
    {"POST", "/v1/automations/{name}/resume", member, resume_automation, anywhere},
    {"GET", "/v1/automations/{name}/versions", viewer, get_versions},
    {"POST", "/v1/automations/{name}/versions/{number}/restore", member, restore_version},
    {"GET", "/v1/automations/{name}/trust", viewer, get_trust, anywhere},
    {"GET", "/v1/automations/{name}/state", viewer, get_state},
    {"GET", "/v1/automations/{name}/state/{key}", viewer, get_state_key},
    {"PUT", "/v1/automations/{name}/state/{key}", member, put_state_key},
    {"DELETE", "/v1/automations/{name}/state/{key}", member, erase_state_key, anywhere},
    {"GET", "/v1/automations/{name}/once-keys", admin, get_once_keys},
    {"DELETE", "/v1/automations/{name}/once-keys/{step}/{key}", admin, erase_once_key, anywhere},
    {"GET", "/v1/automations/{name}/webhook", member, get_webhook, anywhere},
    {"POST", "/v1/automations/{name}/webhook/rotate", member, rotate_webhook, anywhere},
    {"GET", "/v1/automations/{name}/page", member, get_page_address, anywhere},
    {"POST", "/v1/automations/{name}/page/rotate", member, rotate_page_address, anywhere},
    {"GET", "/v1/automations/{name}/deliveries", viewer, get_deliveries},
    {"GET", "/v1/deliveries/{id}", viewer, get_delivery},
    {"GET", "/v1/deliveries/{id}/payload", viewer, get_delivery_payload},
    {"POST", "/v1/deliveries/{id}/replay", member, post_replay, anywhere, starts_work},

    {"GET", "/v1/automations/{name}/poll", viewer, get_poll},
    {"POST", "/v1/automations/{name}/poll", member, post_poll, worker, starts_work},
    {"GET", "/v1/automations/{name}/checks", viewer, get_checks},
    {"POST", "/v1/automations/{name}/checks", member, post_check, worker, starts_work},
    {"GET", "/v1/automations/{name}/notes", viewer, get_notes},
    {"DELETE", "/v1/automations/{name}/notes/{id}", member, erase_note},
    {"GET", "/v1/automations/{name}/messages", viewer, get_messages},
    {"POST", "/v1/automations/{name}/messages", member, post_message, worker, starts_work},
    {"POST", "/v1/chat", member, post_chat, worker, starts_work},

    {"GET", "/v1/threads", viewer, get_threads},
    {"POST", "/v1/threads", member, post_thread, worker, starts_work},
    {"GET", "/v1/threads/{id}", viewer, get_thread},
    {"PATCH", "/v1/threads/{id}", member, patch_thread},
    {"DELETE", "/v1/threads/{id}", member, erase_thread},
    {"GET", "/v1/threads/{id}/messages", viewer, get_thread_messages},
    {"POST", "/v1/threads/{id}/messages", member, post_thread_message, worker, starts_work},

    {"GET", "/v1/runs", viewer, get_runs},
    {"POST", "/v1/runs/cancel", member, cancel_runs},
    {"POST", "/v1/runs/retry", member, retry_runs, worker, starts_work},
    {"GET", "/v1/runs/{id}", viewer, get_run},
    {"GET", "/v1/runs/{id}/output", viewer, get_run_output},
    {"GET", "/v1/runs/{id}/stimulus", viewer, get_run_stimulus},
    {"GET", "/v1/runs/{id}/steps/{address}/output", viewer, get_step_output},
    {"GET", "/v1/runs/{id}/transcript", viewer, get_transcript},
    {"GET", "/v1/runs/{id}/stream", viewer, stream_transcript},
    {"POST", "/v1/runs/{id}/cancel", member, post_cancel, anywhere},
    {"POST", "/v1/runs/{id}/retry", member, post_retry, anywhere, starts_work},
    {"POST", "/v1/runs/{id}/events/{name}", member, post_event, anywhere},

    {"GET", "/v1/approvals", viewer, get_approvals},
    {"GET", "/v1/approvals/{id}", viewer, get_approval},
    {"POST", "/v1/approvals/{id}/approve", member, approve, anywhere},
    {"POST", "/v1/approvals/{id}/reject", member, reject, anywhere},

    {"GET", "/v1/models", viewer, get_resources},
    {"PUT", "/v1/models/{name}", admin, put_resource},
    {"GET", "/v1/models/{name}", viewer, get_resource},
    {"DELETE", "/v1/models/{name}", admin, erase_resource},
    {"GET", "/v1/connectors", viewer, get_resources},
    {"PUT", "/v1/connectors/{name}", admin, put_resource},
    {"GET", "/v1/connectors/{name}", viewer, get_resource},
    {"DELETE", "/v1/connectors/{name}", admin, erase_resource},
    {"GET", "/v1/connectors/{name}/tools", viewer, get_tools},
    {"GET", "/v1/connectors/{name}/deliveries", admin, get_dispatches},
    {"GET", "/v1/subscriptions", member, get_resources},
    {"PUT", "/v1/subscriptions/{name}", admin, put_resource},
    {"GET", "/v1/subscriptions/{name}", member, get_resource},
    {"DELETE", "/v1/subscriptions/{name}", admin, erase_resource},
    {"GET", "/v1/subscriptions/{name}/deliveries", member, get_dispatches},
    {"GET", "/v1/variables", viewer, get_resources},
    {"PUT", "/v1/variables/{name}", admin, put_resource},
    {"GET", "/v1/variables/{name}", viewer, get_resource},
    {"DELETE", "/v1/variables/{name}", admin, erase_resource},
    {"GET", "/v1/secrets", member, get_resources},
    {"PUT", "/v1/secrets/{name}", admin, put_resource},
    {"GET", "/v1/secrets/{name}", member, get_resource},
    {"DELETE", "/v1/secrets/{name}", admin, erase_resource},

    {"POST", "/v1/files", member, post_upload, own_choice, starts_work},
    {"GET", "/v1/files/{id}", viewer, get_download},

    {"GET", "/v1/library", viewer, get_files},
    {"PUT", "/v1/library/{path}", member, put_file},
    {"GET", "/v1/library/{path}", viewer, get_file},
    {"DELETE", "/v1/library/{path}", member, erase_file},

    {"GET", "/v1/me", viewer, get_me, anywhere},
    {"GET", "/v1/members", member, get_members},
    {"POST", "/v1/members", admin, post_member},
    {"GET", "/v1/members/{id}", member, get_member, anywhere},
    {"PATCH", "/v1/members/{id}", member, patch_member},
    {"DELETE", "/v1/members/{id}", admin, erase_member, anywhere},
    {"GET", "/v1/keys", member, get_keys},
    {"POST", "/v1/keys", member, post_key},
    {"DELETE", "/v1/keys/{id}", member, erase_key, anywhere},

    {"GET", "/v1/workspace", viewer, get_workspace, anywhere},
    {"PATCH", "/v1/workspace", admin, patch_workspace},
    {"GET", "/v1/usage", viewer, get_usage, anywhere},
    {"GET", "/v1/audit", admin, get_audit},
    {"GET", "/v1/workspaces", owner, get_workspaces, worker, light, operator_only},
    {"POST", "/v1/workspaces", owner, post_workspace, worker, light, operator_only},
    {"GET", "/v1/workspaces/{name}", owner, get_workspace, anywhere, light, operator_only},
    {"PATCH", "/v1/workspaces/{name}", owner, patch_workspace, worker, light, operator_only},

    {"GET", "/v1/admin/nodes", owner, get_nodes, worker, light, operator_only},
    {"POST", "/v1/admin/nodes/{id}/drain", owner, drain_node, worker, light, operator_only},
    {"POST", "/v1/admin/nodes/{id}/resume", owner, resume_node, worker, light, operator_only},
    {"GET", "/v1/admin/shards", owner, get_shards, worker, light, operator_only},
    {"GET", "/v1/admin/actors", owner, get_actors, worker, light, operator_only},
    {"GET", "/v1/admin/actors/{id}", owner, get_actor, worker, light, operator_only},
    {"GET", "/v1/admin/actors/{id}/trace", owner, trace_actor, worker, light, operator_only},
    {"POST", "/v1/admin/actors/{id}/passivate", owner, passivate_actor, worker, light,
     operator_only},
    {"POST", "/v1/admin/actors/{id}/restart", owner, restart_actor, worker, light, operator_only},
    {"GET", "/v1/admin/timers", owner, get_timers, worker, light, operator_only},
    {"GET", "/v1/admin/outbox", owner, get_outbox, worker, light, operator_only},
    {"GET", "/v1/admin/backup", owner, request_backup, worker, light, operator_only},

    {"POST", "/v1/filters/test", viewer, test_filter},
    {"POST", "/v1/schedules/preview", viewer, preview_schedule},
    {"GET", "/v1/schedules/presets", viewer, get_presets},
});

bool fits(std::string_view pattern, const std::vector<std::string>& segments,
          std::vector<std::string>& names) {
  names.clear();
  std::string_view wanted;
  for (const auto& segment : segments) {
    // These two may hold slashes.
    if (wanted == "{path}" || wanted == "{key}") {
      names.back().append("/").append(segment);
      continue;
    }
    if (pattern.size() <= 1)
      return false;
    pattern.remove_prefix(1);
    wanted = pattern.substr(0, pattern.find('/'));
    pattern.remove_prefix(wanted.size());
    if (wanted.starts_with('{') && !segment.empty())
      names.push_back(segment);
    else if (wanted != segment)
      return false;
  }
  return pattern.size() <= 1;
}

} // namespace

std::span<const route> all_routes() {
  return routes;
}

bool has_dry_run(const route& one) {
  constexpr std::array handlers{put_automation, restore_version, put_resource,
                                post_run,       post_retry,      post_replay};
  return std::ranges::count(handlers, one.handler) > 0;
}

bool takes_files(const route& one) {
  constexpr std::array handlers{post_upload,    post_run,           post_event,    post_form,
                                post_chat_page, deliver_with_token, deliver_to_url};
  return std::ranges::count(handlers, one.handler) > 0;
}

bool is_for_visitors(const route& one) {
  return one.path.starts_with("/forms/") || one.path.starts_with("/chats/");
}

const route* find_route(const request& incoming, std::vector<std::string>& names) {
  for (const auto& one : routes)
    if (one.method == incoming.method && fits(one.path, incoming.segments, names))
      return &one;
  return nullptr;
}

bool is_under_route(const request& incoming) {
  const auto first_segment = [](std::string_view path) {
    return path.substr(1, path.find('/', 1) - 1);
  };
  return !incoming.segments.empty() && std::ranges::any_of(routes, [&](const route& one) {
    return first_segment(one.path) == incoming.segments.front();
  });
}

void refuse_route(const request& incoming) {
  std::vector<std::string> names;
  std::string allowed;
  for (const auto& one : routes)
    if (fits(one.path, incoming.segments, names))
      allowed.append(allowed.empty() ? "" : ", ").append(one.method);
  if (allowed.empty())
    refuse(404,
           fmt::format(
               "There is no route {}. /openapi.json lists them.",
               shorten(to_valid_utf8(fmt::format("/{}", fmt::join(incoming.segments, "/"))), 100)));
  auto reply = problem(405, fmt::format("This route takes {}.", allowed));
  reply.headers.emplace_back("Allow", allowed);
  throw refusal{std::move(reply)};
}

} // namespace reeve::api
