#include "net/gateway/gateway.hpp"

#include "net/gateway/arguments.hpp"
#include "net/gateway/routes.hpp"

#include <fmt/core.h>

namespace reeve::api {
namespace {

/// Decoding a body up to this size takes about as long as handing it to another thread.
constexpr std::size_t small_body = std::size_t{16} * 1024;
constexpr std::size_t large_body = std::size_t{256} * 1024;

std::shared_ptr<const member_record> authenticate(const api_call& call) {
  const auto key = call.bearer();
  if (key.empty())
    refuse(401, "Send an API key as `Authorization: Bearer KEY`. The first is in the file "
                "owner.key, in the server's data folder.");
  auto member = call.core().node().workspaces()->member_with_key(key);
  if (!member)
    refuse(401, "That is not an API key of this server, or it has been revoked.");
  return member;
}

void dispatch(api_call& call) {
  const auto& incoming = call.incoming();
  // Before routing, so that a stranger learns nothing from 404 and 405.
  if (!incoming.segments.empty() && incoming.segments.front() == "v1")
    call.caller = authenticate(call);
  const auto& found = find_route(incoming, call.names);
  if (found.open_to == audience::server_operator && !call.caller->is_operator)
    refuse(403, "Only the server's operator may do this. Their key is in the file owner.key, in "
                "the server's data folder.");
  if (found.needs && call.caller->role < *found.needs)
    refuse(403,
           fmt::format("This takes the role {0}, and {1} has the role {2}. An admin can change "
                       "that with `reeve member set {1} --role {0}`.",
                       name_of(*found.needs), call.caller->email, name_of(call.caller->role)));
  if (call.caller && found.method != "GET" && !has_dry_run(found) && query_flag(call, "dry_run"))
    refuse(400, "`dry_run` in the query: only saving a definition, and starting, retrying or "
                "replaying one run, can be rehearsed. Nothing was done.");
  if (found.does == effort::starts_work && call.core().overloaded())
    refuse(429, "The server has more work than it can take. Try again shortly.");
  auto& pool = call.api->pool_for(incoming.body.size(), incoming.header("content-encoding"));
  if (found.runs == place::anywhere && &pool == &call.api->quick &&
      incoming.body.size() <= small_body)
    found.handler(call);
  else
    call.later(found.handler, pool);
}

} // namespace

void gateway::handle(exchange_ptr line) {
  api_call{this, std::move(line)}.guarded(dispatch);
}

workers& gateway::pool_for(std::size_t body_bytes, std::string_view content_encoding) {
  return !content_encoding.empty() || body_bytes > large_body ? heavy : quick;
}

void gateway::stop() {
  quick.stop();
  heavy.stop();
}

} // namespace reeve::api
