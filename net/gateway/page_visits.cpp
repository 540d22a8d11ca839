#include "net/gateway/page_visits.hpp"

#include "actors/entropy.hpp"
#include "net/gateway/page_replies.hpp"
#include "net/gateway/sessions.hpp"
#include "runtime/api/page_address.hpp"
#include "runtime/base/digest.hpp"

#include <fmt/core.h>

namespace reeve::api {
namespace {

constexpr std::size_t visitor_cookie_bytes = 20;
constexpr std::chrono::seconds visitor_cookie_life = std::chrono::days{30};

[[noreturn]] void refuse_unknown_page() {
  refuse(404, "There is no such page. Ask for its address again; it may have been replaced.");
}

[[noreturn]] void ask_to_sign_in(const api_call& call, const page_visit& visit) {
  require_current(call);
  auto reply = html_reply(
      401, pages::document(page_assets(false), {"Sign in"}, "form",
                           pages::alert("This page is for members, and you are not signed in.") +
                               pages::button_link("/sign-in?next=" + visit.path, "Sign in")));
  reply.headers.emplace_back("WWW-Authenticate", "Bearer");
  // A browser keeps the session's cookie from a link on another site, but not from this page.
  if (const auto& incoming = call.incoming(); incoming.method == "GET" && incoming.query.empty())
    reply.headers.emplace_back("Refresh", fmt::format("0; url={}?again", incoming.path));
  throw refusal{std::move(reply)};
}

void admit_member(api_call& call, page_visit& visit) {
  if (!call.bearer().empty())
    call.caller = call.core().node().workspaces()->member_with_key(call.bearer());
  else if (!resume_session(call))
    call.caller = nullptr;
  if (!call.caller)
    ask_to_sign_in(call, visit);
  if (call.workspace() != visit.automation.workspace)
    refuse(403, "This page is for the members of another workspace.");
  if (call.caller->role < member_role::member)
    refuse(403, fmt::format("This page takes the role member, and {} has the role {}.",
                            call.caller->email, name_of(call.caller->role)));
  visit.visitor = to_string(numbered::member, call.workspace(), call.caller->number);
}

/// The cookie is lax, or whoever followed a link to the chat would be given a new one.
void admit_visitor(const api_call& call, page_visit& visit) {
  const auto& node = call.core().node();
  const auto name = cookie_name(node) + "_visitor";
  auto secret = from_base32(find_cookie(call, name)).value_or("");
  if (secret.size() != visitor_cookie_bytes)
    secret = random_bytes(visitor_cookie_bytes);
  visit.visitor = pages::visitor_with(secret, visit.automation.id);
  visit.cookie =
      fmt::format("{}={}; Path=/; Max-Age={}; HttpOnly; SameSite=Lax{}", name, to_base32(secret),
                  visitor_cookie_life.count(), is_https(node) ? "; Secure" : "");
}

} // namespace

page_visit open_visit(api_call& call, page_kind wanted) {
  const auto& secret = call.names.front();
  auto& node = call.core().node();
  const auto id = token_owner(token_kind::page_url, secret);
  auto found = id ? find_automation(call.rows(), static_cast<automation_id>(*id)) : std::nullopt;
  // The automation behind a person's thread has no name, and no secret.
  if (!found || found->name.empty() ||
      !equals_in_constant_time(secret, page_secret(*found, node.sealer())))
    refuse_unknown_page();
  auto version = node.definitions().get(call.rows(), found->id, found->version);
  if (!version->fault.empty())
    refuse(503, "This page is out of order. Try again later.");
  const auto* page = version->definition.page();
  if (page == nullptr || page->is_chat != (wanted == page_kind::chat))
    refuse_unknown_page();
  page_visit visit{*std::move(found), std::move(version), page_path(*page, secret)};
  if (!has_public_page(*visit.version))
    admit_member(call, visit);
  else if (page->is_chat)
    admit_visitor(call, visit);
  return visit;
}

pages::page_token new_page_token(const api_call& call, const page_visit& visit) {
  return {visit.automation.id, visit.visitor, random_bytes(pages::serial_bytes), call.core().now(),
          pages::digest_of_fields(visit.definition().inputs)};
}

void send_html(const api_call& call, const page_visit& visit, int status, std::string html) {
  auto reply = html_reply(status, std::move(html));
  if (!visit.cookie.empty())
    reply.headers.emplace_back("Set-Cookie", visit.cookie);
  if (status == 429)
    reply.headers.emplace_back("Retry-After", "60");
  call.exchange->reply(std::move(reply));
}

} // namespace reeve::api
