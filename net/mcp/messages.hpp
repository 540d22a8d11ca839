#pragma once

#include "runtime/base/json.hpp"

#include <vector>

namespace reeve::mcp {

inline constexpr std::string_view stateless_revision = "2026-07-28";
inline constexpr std::string_view newest_handshake_revision = "2025-11-25";
bool is_handshake_revision(std::string_view revision);

/// The JSON-RPC messages in a text: one, a batch, or none if it is something else.
std::vector<json::value> read_messages(std::string_view text);
/// Whether it came with bytes that are not UTF-8, for which it now has U+FFFD.
bool was_repaired(const json::value& message);
bool is_response(const json::value& message);

std::string request_text(std::int64_t id, std::string_view method, json::object params);
std::string notification_text(std::string_view method, json::object params);
/// The response to a server's request. Reeve declares no capability, so it serves only `ping`.
std::string response_text(const json::value& request);

json::object initialize_params();
/// What every stateless request has as `_meta`.
json::object stateless_meta();
/// Whether a response shows that the server speaks our stateless revision.
bool speaks_stateless(const json::value& response);
/// Whether a stateless server found that the headers disagree with the body.
bool is_header_mismatch(const json::value& response);
/// Whether the error is an internal failure or a timeout, after which the tool may have run.
bool hides_outcome(const json::value& response);

/// A response's error as text of bounded length.
std::string describe_error(const json::value& response);
/// The member `key` if it is a list, else an empty one.
const json::array& list_member(const json::value& value, std::string_view key);
bool is_true(const json::value& value, std::string_view key);

} // namespace reeve::mcp
