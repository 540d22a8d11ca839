#pragma once

#include "net/gateway/api_call.hpp"

/// Signing in from a browser: one-time links, and the session cookie that they set.
namespace reeve::api {

/// A link that signs in the holder of an API key, once, within 15 minutes. It stores nothing and
/// does not block. Empty if there is no such key.
std::string make_sign_in_link(engine& core, std::string_view key);

bool is_https(const node_context& node);
/// That of the session. Cookies ignore ports, so the name tells two servers on one host apart. Its
/// prefix keeps a neighbouring host from planting one.
std::string cookie_name(const node_context& node);

/// Both are empty if the request has none.
std::string_view session_cookie(const api_call& call);
std::string_view find_cookie(const api_call& call, const std::string& cookie_named);

/// Sets the caller from the cookie. False if its session has ended. Reads the store.
[[nodiscard]] bool resume_session(api_call& call);

/// Refuses a request that a page of another origin made.
void refuse_foreign_origin(const api_call& call);
/// Also refuses a write that a form could have made, as it lacks the web app's header.
void refuse_forgery(const api_call& call);

} // namespace reeve::api
