#include "net/mcp/messages.hpp"

#include "runtime/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve::mcp {
namespace {

constexpr std::int64_t method_not_found = -32601;
constexpr std::int64_t internal_error = -32603;
constexpr std::int64_t timed_out = -32001;
constexpr std::int64_t header_mismatch = -32020;
constexpr std::int64_t missing_capability = -32021;
constexpr std::int64_t unsupported_revision = -32022;
constexpr std::size_t error_characters = 2000;
constexpr std::string_view repair_mark = "reeve/repaired";

json::object client_info() {
  return {{"name", "reeve"}, {"version", REEVE_VERSION}};
}

json::object message_envelope(std::string_view method, json::object params) {
  json::object message{{"jsonrpc", "2.0"}, {"method", method}};
  if (!params.empty())
    message["params"] = std::move(params);
  return message;
}

/// Checks `jsonrpc` too, because a line of a JSON log may have a `method`, an `id` or a `result`.
bool is_message(const json::value& value) {
  return text_member(value, "jsonrpc") == "2.0" &&
         (is_response(value) || !text_member(value, "method").empty());
}

std::optional<std::int64_t> error_code(const json::value& response) {
  const auto* error = member(response, "error");
  return error == nullptr ? std::nullopt : integer_member(*error, "code");
}

bool names_stateless(const json::value* holder, std::string_view key) {
  return holder != nullptr && std::ranges::any_of(list_member(*holder, key), [](const auto& item) {
           return item.is_string() && item.get_string() == stateless_revision;
         });
}

} // namespace

bool is_handshake_revision(std::string_view revision) {
  return revision == newest_handshake_revision || revision == "2025-06-18" ||
         revision == "2025-03-26" || revision == "2024-11-05";
}

std::vector<json::value> read_messages(std::string_view text) {
  const bool is_utf8 = is_valid_utf8(text);
  auto parsed = is_utf8 ? parse_json(text) : parse_json(to_valid_utf8(text));
  std::vector<json::value> messages;
  if (parsed && parsed->is_array())
    std::ranges::move(parsed->get_array(), std::back_inserter(messages));
  else if (parsed)
    messages.push_back(*std::move(parsed));
  std::erase_if(messages, std::not_fn(is_message));
  // Such a message must still reach its request, which would otherwise wait until its timeout.
  if (!is_utf8)
    for (auto& message : messages)
      message.get_object()[repair_mark] = true;
  return messages;
}

bool was_repaired(const json::value& message) {
  return is_true(message, repair_mark);
}

bool is_response(const json::value& message) {
  const auto* error = member(message, "error");
  return member(message, "method") == nullptr &&
         (member(message, "result") != nullptr || (error != nullptr && error->is_object()));
}

std::string request_text(std::int64_t id, std::string_view method, json::object params) {
  auto message = message_envelope(method, std::move(params));
  message["id"] = id;
  return to_json(std::move(message));
}

std::string notification_text(std::string_view method, json::object params) {
  return to_json(message_envelope(method, std::move(params)));
}

std::string response_text(const json::value& request) {
  json::object message{{"jsonrpc", "2.0"}, {"id", request.at("id")}};
  if (text_member(request, "method") == "ping")
    message["result"] = json::object{};
  else
    message["error"] = json::object{{"code", method_not_found}, {"message", "Method not found"}};
  return to_json(std::move(message));
}

json::object initialize_params() {
  return {{"protocolVersion", newest_handshake_revision},
          {"capabilities", json::object{}},
          {"clientInfo", client_info()}};
}

json::object stateless_meta() {
  return {{"io.modelcontextprotocol/protocolVersion", stateless_revision},
          {"io.modelcontextprotocol/clientCapabilities", json::object{}},
          {"io.modelcontextprotocol/clientInfo", client_info()}};
}

bool speaks_stateless(const json::value& response) {
  const auto code = error_code(response);
  if (code == unsupported_revision)
    return names_stateless(member(response.at("error"), "data"), "supported");
  return code == header_mismatch || code == missing_capability ||
         names_stateless(member(response, "result"), "supportedVersions");
}

bool is_header_mismatch(const json::value& response) {
  return error_code(response) == header_mismatch;
}

bool hides_outcome(const json::value& response) {
  const auto code = error_code(response);
  return code == internal_error || code == timed_out;
}

std::string describe_error(const json::value& response) {
  const auto* error = member(response, "error");
  if (error == nullptr)
    return "its result makes no sense";
  auto text = shorten(text_member(*error, "message"), error_characters);
  if (const auto code = error_code(response))
    text += fmt::format(" (error {})", *code);
  return text;
}

const json::array& list_member(const json::value& value, std::string_view key) {
  static const json::array none;
  const auto* found = member(value, key);
  return found != nullptr && found->is_array() ? found->get_array() : none;
}

bool is_true(const json::value& value, std::string_view key) {
  const auto* found = member(value, key);
  return found != nullptr && found->is_bool() && found->get_bool();
}

} // namespace reeve::mcp
