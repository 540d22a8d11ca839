#include "net/gateway/gateway.hpp"

#include "net/gateway/arguments.hpp"
#include "net/gateway/handlers.hpp"
#include "net/gateway/page_replies.hpp"
#include "net/gateway/pages.hpp"
#include "net/gateway/routes.hpp"
#include "net/gateway/sessions.hpp"
#include "runtime/base/text.hpp"
#include "runtime/formats/charset.hpp"
#include "runtime/formats/inflater.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve::api {
namespace {

/// Decoding a body up to this size takes about as long as handing it to another thread.
constexpr std::size_t small_body = std::size_t{16} * 1024;
constexpr std::size_t large_body = std::size_t{256} * 1024;
/// A list of one-digit numbers takes about this much memory for each byte, once it is parsed.
constexpr std::size_t most_parsed_for_byte = 16;

bool is_under_v1(const request& incoming) {
  return !incoming.segments.empty() && incoming.segments.front() == "v1";
}

bool has_operator(const workspace_view& workspace) {
  return std::ranges::any_of(workspace.members,
                             [](const auto& entry) { return entry.second->is_operator; });
}

void handle_in_tier(api_call& call, const route& found) {
  const auto tier = found.runs == place::own_choice || call.incoming().is_streamed
                        ? work_tier::light
                        : call.api->tier_for(call.incoming());
  if (tier == work_tier::light)
    found.handler(call);
  else
    call.later(found.handler, tier);
}

bool inflates_past(std::string_view bytes, std::size_t limit) {
  std::size_t inflated = 0;
  inflater{}.feed(bytes,
                  [&](std::string_view piece) { return (inflated += piece.size()) <= limit; });
  return inflated > limit;
}

void admit(api_call& call, const route& found) {
  const auto& incoming = call.incoming();
  if (found.open_to == audience::server_operator && !call.caller->is_operator)
    refuse(403, "Only the server's operator may do this. Their key is in the file owner.key, in "
                "the server's data folder.");
  if (found.open_to == audience::operators_workspace && !has_operator(*call.home()))
    refuse(403, "This takes a key of the operator's workspace, of any role.");
  if (found.needs && call.caller->role < *found.needs)
    refuse(403,
           fmt::format("This takes the role {0}, and {1} has the role {2}. An admin can change "
                       "that with `reeve member set {1} --role {0}`.",
                       name_of(*found.needs), call.caller->email, name_of(call.caller->role)));
  if (call.caller && found.method != "GET" && !has_dry_run(found) && query_flag(call, "dry_run"))
    refuse(400, "`dry_run` in the query: only saving a definition, and starting, retrying or "
                "replaying one run, can be a dry run. Nothing was done.");
  if (found.does == effort::starts_work && call.core().node().is_safe)
    refuse(503, "The server is in safe mode, so it starts no work. Its operator can restart it "
                "without `--safe`.");
  if (found.does == effort::starts_work)
    call.core().node().store_disk().require_room_for(disk_use::new_work);
  if (found.does == effort::starts_work && call.core().overloaded())
    refuse(429, "The server has more work than it can take. Try again shortly.");
  // A cancel may be what ends the flood.
  if ((call.caller || found.does == effort::starts_work) && found.handler != post_cancel)
    claim_pending_share(call);
  if (found.runs == place::anywhere && incoming.body.size() <= small_body &&
      incoming.header("content-encoding").empty())
    found.handler(call);
  else
    call.later([&found](api_call& again) { handle_in_tier(again, found); });
}

void admit_or_refuse(api_call& call, const route* found) {
  if (found == nullptr)
    refuse_route(call.incoming());
  admit(call, *found);
}

/// Refuses a request without valid credentials. The web app's question of who is signed in gets a
/// normal response instead.
void refuse_unauthenticated(const api_call& call, const route* found, std::string_view reason) {
  require_current(call);
  if (found == nullptr || found->handler != get_session || !query_flag(call, "optional"))
    refuse(401, reason);
  call.reply(204, {});
}

void admit_with_key(api_call& call, const route* found) {
  const auto key = call.bearer();
  if (key.empty())
    return refuse_unauthenticated(
        call, found,
        "Send an API key as `Authorization: Bearer KEY`. The first is in the file "
        "owner.key, in the server's data folder.");
  call.caller = call.core().node().workspaces()->member_with_key(key);
  if (!call.caller)
    return refuse_unauthenticated(call, found, unknown_key);
  admit_or_refuse(call, found);
}

void admit_with_cookie(api_call& call, const route* found) {
  refuse_forgery(call);
  call.later([found](api_call& again) {
    if (resume_session(again))
      admit_or_refuse(again, found);
    else
      refuse_unauthenticated(again, found, "The session has ended. Sign in again.");
  });
}

void dispatch(api_call& call, const route* found) {
  if (found != nullptr && is_for_visitors(*found))
    call.exchange = with_problems_as_pages(std::move(call.exchange));
  if (found == nullptr || found->handler != get_health)
    require_current(call);
  if (serve_page(call, found))
    return;
  // Credentials are checked before the route, so that 404 and 405 reveal nothing to a stranger.
  const bool is_api = is_under_v1(call.incoming());
  if (found != nullptr ? !found->needs : !is_api)
    admit_or_refuse(call, found);
  else if (is_api && call.bearer().empty() && !session_cookie(call).empty())
    admit_with_cookie(call, found);
  else
    admit_with_key(call, found);
}

} // namespace

std::uint64_t sender_of(const request& incoming) {
  const auto authorization = trim(incoming.header("authorization"));
  const auto bearer = authorization.substr(authorization.rfind(' ') + 1);
  const auto& path = incoming.segments;
  const auto token = path.size() == 2 && (path.front() == "hooks" || path.front() == "forms" ||
                                          path.front() == "chats")
                         ? std::string_view{path.back()}
                         : bearer;
  using enum token_kind;
  for (const auto kind : {api_key, hook_token, hook_url, events_url, page_url})
    if (const auto owner = token_owner(kind, token))
      return *owner;
  return 0;
}

bool may_stream(const request& head) {
  std::vector<std::string> names;
  const auto* found = find_route(head, names);
  const auto type = media_type::parse(head.header("content-type"));
  return found != nullptr && takes_files(*found) && head.header("content-encoding").empty() &&
         (found->handler == post_upload || type.may_be_binary() ||
          type.name == "multipart/form-data");
}

gateway::gateway(engine& behind, duration least_interval, std::filesystem::path files)
    : core(behind), min_interval(least_interval), sandbox_folder(std::move(files)),
      requests(all_routes().size() + 1), held_replies(behind.node().memory().held_replies) {}

void gateway::handle(exchange_ptr exchange) {
  api_call call{this};
  const auto* found = find_route(exchange->incoming(), call.names);
  const auto routes = all_routes();
  call.exchange =
      requests.meter(std::move(exchange), found != nullptr ? found - routes.data() : routes.size());
  call.guarded([found](api_call& same) { dispatch(same, found); });
}

void gateway::relay(exchange_ptr exchange) {
  api_call{this, std::move(exchange)}.guarded(
      [](api_call& call) { dispatch(call, find_route(call.incoming(), call.names)); });
}

work_tier gateway::tier_for(std::size_t bytes) const {
  if (bytes <= large_body)
    return work_tier::light;
  return bytes <= core.node().memory().medium_work / most_parsed_for_byte ? work_tier::medium
                                                                          : work_tier::large;
}

work_tier gateway::tier_for(const request& incoming) const {
  const auto& body = incoming.body;
  if (incoming.header("content-encoding").empty())
    return tier_for(body.size());
  return body.size() > large_body || inflates_past(body, large_body) ? work_tier::large
                                                                     : work_tier::light;
}

void gateway::stop() {
  quick.stop();
  backups.stop();
}

} // namespace reeve::api
