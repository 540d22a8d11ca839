#include "net/gateway/sessions.hpp"

#include "actors/entropy.hpp"
#include "net/gateway/arguments.hpp"
#include "net/gateway/handlers.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/base/object_writer.hpp"
#include "runtime/base/text.hpp"
#include "runtime/formats/url.hpp"
#include "runtime/workspace/passes.hpp"

#include <fmt/core.h>

namespace reeve::api {
namespace {

constexpr std::string_view dead_link =
    "This sign-in link has expired or was already used. `reeve login` makes a new one.";

server_response with_cookie(server_response reply, const node_context& node, std::string_view value,
                            duration life) {
  reply.headers.emplace_back("Set-Cookie",
                             fmt::format("{}={}; Path=/; Max-Age={}; HttpOnly; SameSite=Strict{}",
                                         cookie_name(node), value,
                                         std::chrono::ceil<std::chrono::seconds>(life).count(),
                                         is_https(node) ? "; Secure" : ""));
  return reply;
}

std::string view_session(const api_call& call) {
  const auto& member = *call.caller;
  return object_writer{}
      .raw("member", object_writer{}
                         .text("id", to_string(numbered::member, member.workspace, member.number))
                         .text("name", member.name)
                         .text("email", member.email)
                         .text("role", name_of(member.role))
                         .finish())
      .raw("workspace", object_writer{}.text("name", call.home()->record.name).finish())
      .boolean("is_operator", member.is_operator)
      .finish();
}

server_response renewal_of(const api_call& call, const pass& session) {
  const auto now = call.core().now();
  const auto next = renewed(session, now);
  const auto& node = call.core().node();
  return with_cookie({.body = view_session(call)}, node, seal_pass(next, node.sealer()),
                     next.expires_at - now);
}

pass new_pass(pass_kind kind, key_reference key, instant now, duration life) {
  return {kind, std::move(key), random_bytes(pass_entropy_bytes), now, now + life};
}

std::string url_of(const pass& link, const node_context& node) {
  return node.public_url() + "/sign-in#" + seal_pass(link, node.sealer());
}

/// Writes an audit entry, and in the same batch revokes `spent` if it is set.
void note_session(const api_call& call, std::string action, const pass* spent,
                  std::function<void(response)> then) {
  message_envelope envelope{.caller = call.caller, .reply = std::move(then)};
  if (spent != nullptr)
    envelope.claim = claim_on(*spent, random_bytes(pass_entropy_bytes));
  call.core().send(workspace_message{call.workspace(),
                                     note_change{std::move(action), call.caller->email, {}},
                                     std::move(envelope)});
}

void begin_session(api_call& call, const std::optional<key_reference>& key, const pass* link) {
  call.caller = key ? holder_of(*call.core().node().workspaces(), *key) : nullptr;
  if (!call.caller)
    refuse_credential(call, link != nullptr ? "The key that made this link has been revoked."
                                            : unknown_key);
  auto signed_in =
      renewal_of(call, new_pass(pass_kind::session, *key, call.core().now(), session_idle_span));
  note_session(call, "session.started", link,
               [exchange = call.exchange, signed_in = std::move(signed_in)](response given) {
                 if (given.code == response_code::conflict)
                   exchange->reply(problem(401, dead_link));
                 else
                   exchange->reply(given.refused() ? to_response(std::move(given)) : signed_in);
               });
}

/// Whether the origin is that of the public URL, or of the `Host` that the browser asked for.
bool is_own_origin(std::string_view origin, std::string_view host, std::string_view public_url) {
  const auto server = server_of(origin);
  if (!server)
    return false;
  // Anyone on the network can impersonate the public host over plain HTTP, so the scheme must
  // match.
  if (const auto own = server_of(public_url);
      own && own->host == server->host && own->is_default_port && server->is_default_port)
    return origin_of(origin) == origin_of(public_url);
  const auto asked = fmt::format("{}://{}", origin.substr(0, origin.find(':')), host);
  return origin_of(origin) == origin_of(public_url) || origin_of(origin) == origin_of(asked);
}

/// People paste either the code or the whole link.
std::string_view code_in(std::string_view text) {
  return trim(text.substr(text.rfind('#') + 1));
}

} // namespace

std::string make_sign_in_link(engine& core, std::string_view key) {
  const auto known = refer_to_key(*core.node().workspaces(), key);
  return known ? url_of(new_pass(pass_kind::link, *known, core.now(), usual_link_span), core.node())
               : "";
}

bool is_https(const node_context& node) {
  return node.public_url().starts_with("https:");
}

std::string cookie_name(const node_context& node) {
  return (is_https(node) ? "__Host-reeve_" : "reeve_") + to_hex(node.sealer().key_name());
}

std::string_view session_cookie(const api_call& call) {
  return find_cookie(call, cookie_name(call.core().node()));
}

std::string_view find_cookie(const api_call& call, const std::string& cookie_named) {
  const auto wanted = cookie_named + "=";
  for (const auto& [name, value] : call.incoming().headers)
    if (equals_ignoring_case(name, "cookie"))
      for (const auto part : split(value, ';'))
        if (const auto cookie = trim(part); cookie.starts_with(wanted))
          return cookie.substr(wanted.size());
  return {};
}

bool resume_session(api_call& call) {
  auto session = open_pass(session_cookie(call), pass_kind::session, call.core().node().sealer(),
                           call.core().now());
  if (!session || is_spent(call.rows(), *session))
    return false;
  call.caller = holder_of(*call.core().node().workspaces(), session->key);
  call.session = std::make_shared<pass>(*std::move(session));
  return call.caller != nullptr;
}

void refuse_foreign_origin(const api_call& call) {
  const auto origin = call.incoming().header("origin");
  const auto& public_url = call.core().node().public_url();
  if (!origin.empty() && !is_own_origin(origin, call.incoming().header("host"), public_url))
    refuse(403, fmt::format("This request came from a page at {}, and Reeve is at {}. If that is "
                            "Reeve's address, start it with `--public-url`.",
                            reading::quote(origin), public_url));
}

void refuse_forgery(const api_call& call) {
  if (call.incoming().method == "GET")
    return;
  refuse_foreign_origin(call);
  if (call.incoming().header("x-reeve-app") != "1")
    refuse(403, "A write with the session cookie must have the header `X-Reeve-App: 1`.");
}

void post_session(api_call& call) {
  refuse_foreign_origin(call);
  std::optional<std::string> key;
  std::optional<std::string> code;
  read_fields(call, [&](reading::object_reader& body) {
    const auto given_key = body.get("key");
    const auto given_code = body.get("code");
    if (static_cast<bool>(given_key) == static_cast<bool>(given_code))
      body.whole().refuse("give either `key`, an API key, or `code`, from a sign-in link");
    key = given_key.filled_text();
    code = given_code.filled_text();
  });
  if (key)
    return begin_session(call, refer_to_key(*call.core().node().workspaces(), trim(*key)), nullptr);
  const auto link = open_pass(code_in(code.value_or("")), pass_kind::link,
                              call.core().node().sealer(), call.core().now());
  if (!link)
    refuse(401, dead_link);
  begin_session(call, link->key, &*link);
}

void get_session(api_call& call) {
  call.exchange->reply(call.session ? renewal_of(call, *call.session)
                                    : server_response{.body = view_session(call)});
}

void erase_session(api_call& call) {
  auto signed_out = with_cookie({.status = 204}, call.core().node(), "", {});
  if (!call.session)
    return call.exchange->reply(std::move(signed_out));
  note_session(call, "session.ended", call.session.get(),
               [exchange = call.exchange, signed_out = std::move(signed_out)](response given) {
                 const bool has_ended = !given.refused() || given.code == response_code::conflict;
                 exchange->reply(has_ended ? signed_out : to_response(std::move(given)));
               });
}

void post_sign_in_link(api_call& call) {
  auto life = usual_link_span;
  read_fields(call, [&](reading::object_reader& body) {
    const auto given = body.get("expires_after");
    life = given.positive_span().value_or(life);
    if (life > longest_link_span)
      given.refuse("the longest is " + format_duration(longest_link_span));
  });
  const auto key = call.session ? call.session->key
                                : refer_to_key(*call.core().node().workspaces(), call.bearer());
  if (!key)
    refuse_credential(call, unknown_key);
  const auto link = new_pass(pass_kind::link, *key, call.core().now(), life);
  tell_workspace(
      call, note_change{"sign_in_link.created",
                        call.caller->email,
                        {response_code::created, object_writer{}
                                                     .text("url", url_of(link, call.core().node()))
                                                     .time("expires_at", link.expires_at)
                                                     .finish()}});
}

} // namespace reeve::api
