#include "net/gateway/mcp_server.hpp"

#include "net/gateway/arguments.hpp"
#include "net/gateway/sessions.hpp"
#include "net/mcp/messages.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/base/object_writer.hpp"
#include "runtime/base/text.hpp"

#include <fmt/core.h>

namespace reeve::api {
namespace {

constexpr auto handshake_revisions =
    name_list(mcp::newest_handshake_revision, "2025-06-18", "2025-03-26");
constexpr std::string_view revision_key = "io.modelcontextprotocol/protocolVersion";
constexpr std::string_view capabilities_key = "io.modelcontextprotocol/clientCapabilities";

enum class rpc_error {
  parse = -32700,
  invalid_request = -32600,
  unknown_method = -32601,
  invalid_params = -32602,
  header_mismatch = -32020,
  unsupported_revision = -32022,
};

struct rpc_request {
  json::value id;
  std::string method;
  json::value params;
  bool is_stateless = false;

  [[nodiscard]] const json::value* meta(std::string_view key) const {
    const auto* all = member(params, "_meta");
    return all != nullptr ? member(*all, key) : nullptr;
  }
};

[[noreturn]] void fail(int status, const json::value& id, rpc_error code, std::string_view why,
                       const json::value& data = {}) {
  json::object error{{"code", static_cast<int>(code)}, {"message", why}};
  if (!data.is_null())
    error["data"] = data;
  throw refusal{{status, to_json(json::object{{"jsonrpc", "2.0"}, {"id", id}, {"error", error}})}};
}

json::object server_info() {
  return {{"name", "reeve"}, {"title", "Reeve"}, {"version", REEVE_VERSION}};
}

json::array all_revisions() {
  json::array all(handshake_revisions.begin(), handshake_revisions.end());
  all.emplace(all.begin(), mcp::stateless_revision);
  return all;
}

/// None for a notification or a response, since neither gets a response.
std::optional<rpc_request> read_request(const api_call& call) {
  const auto text = inflate_body(take_body(call));
  if (!text)
    refuse(http_status(text.error().code), text.error().message);
  auto message = parse_json(*text);
  if (!message)
    fail(400, {}, rpc_error::parse, message.error().message);
  if (text_member(*message, "jsonrpc") != "2.0")
    fail(400, {}, rpc_error::invalid_request, "Send one JSON-RPC 2.0 message, and no batch.");
  const auto* id = member(*message, "id");
  const auto method = text_member(*message, "method");
  if (method.empty() ? mcp::is_response(*message) : id == nullptr)
    return std::nullopt;
  if (method.empty() || !(is_text(*id) || is_integer(*id)))
    fail(400, {}, rpc_error::invalid_request,
         "A request needs a `method`, and an `id` that is text or an integer.");
  rpc_request read{*id, std::string{method}};
  read.params = std::move(message->as_object()["params"]);
  return read;
}

void check_header(const api_call& call, const rpc_request& asked, std::string_view name,
                  std::string_view in_body) {
  const auto given = call.incoming().header(name);
  if (given != in_body && given != "=?base64?" + to_base64(in_body) + "?=")
    fail(
        400, asked.id, rpc_error::header_mismatch,
        fmt::format("The header {} must say {}, as the body does.", name, reading::quote(in_body)));
}

/// Whether the request is in the stateless form. Refuses it if it fits neither form.
bool check_revision(const api_call& call, const rpc_request& asked) {
  const auto named = call.incoming().header("mcp-protocol-version");
  const auto* in_body = asked.meta(revision_key);
  if (in_body == nullptr && asked.method != "server/discover" &&
      (named.empty() || reading::contains(handshake_revisions, named)))
    return false;
  if (in_body != nullptr)
    check_header(call, asked, "MCP-Protocol-Version", to_display(*in_body));
  if (!named.empty() && named != mcp::stateless_revision)
    fail(400, asked.id, rpc_error::unsupported_revision, "Reeve does not speak that revision.",
         json::object{{"supported", all_revisions()}, {"requested", to_valid_utf8(named)}});
  if (in_body == nullptr || asked.meta(capabilities_key) == nullptr)
    fail(400, asked.id, rpc_error::invalid_params,
         fmt::format("`_meta` needs {} and {}.", revision_key, capabilities_key));
  check_header(call, asked, "Mcp-Method", asked.method);
  if (asked.method == "tools/call")
    check_header(call, asked, "Mcp-Name", text_member(asked.params, "name"));
  return true;
}

tool_reply replier(const api_call& call, const rpc_request& asked) {
  return [exchange = call.exchange, id = to_json(asked.id),
          is_stateless = asked.is_stateless](std::string members) {
    object_writer result{std::move(members)};
    if (is_stateless)
      result.text("resultType", "complete")
          .raw("_meta",
               to_json(json::object{{"io.modelcontextprotocol/serverInfo", server_info()}}));
    exchange->reply({.body = object_writer{}
                                 .text("jsonrpc", "2.0")
                                 .raw("id", id)
                                 .raw("result", result.finish())
                                 .finish()});
  };
}

void call_tool(api_call& call, const mcp_service& service, rpc_request& asked) {
  const std::string name{text_member(asked.params, "name")};
  auto arguments = name.empty() ? json::value{} : std::move(asked.params.as_object()["arguments"]);
  if (arguments.is_null())
    arguments.emplace_object();
  if (!arguments.is_object())
    fail(200, asked.id, rpc_error::invalid_params, "`arguments` must be an object.");
  const auto refuse_name = [id = asked.id, name] {
    fail(200, id, rpc_error::invalid_params,
         fmt::format("There is no tool {}.", reading::quote(name)));
  };
  service.call_tool(call,
                    {name, std::move(arguments.as_object()), replier(call, asked), refuse_name});
}

json::object introduction(const mcp_service& service, const rpc_request& asked) {
  json::object said{{"capabilities", json::object{{"tools", json::object{}}}},
                    {"instructions", service.instructions}};
  if (asked.is_stateless) {
    said["supportedVersions"] = all_revisions();
    return said;
  }
  const auto wanted = text_member(asked.params, "protocolVersion");
  said["protocolVersion"] =
      reading::contains(handshake_revisions, wanted) ? wanted : handshake_revisions.front();
  said["serverInfo"] = server_info();
  return said;
}

json::object rpc_result(const mcp_service& service, const rpc_request& asked) {
  if (asked.method == (asked.is_stateless ? "server/discover" : "initialize"))
    return introduction(service, asked);
  if (asked.method == "ping" && !asked.is_stateless)
    return {};
  fail(asked.is_stateless ? 404 : 200, asked.id, rpc_error::unknown_method,
       fmt::format("Reeve serves only tools, and has no method {}.", reading::quote(asked.method)));
}

} // namespace

void serve_mcp(api_call& call, const mcp_service& service) {
  refuse_foreign_origin(call);
  auto asked = read_request(call);
  if (!asked)
    return call.exchange->reply({.status = 202, .content_type = {}});
  asked->is_stateless = check_revision(call, *asked);
  if (asked->method == "tools/call")
    return call_tool(call, service, *asked);
  const auto reply = [done = replier(call, *asked),
                      is_stateless = asked->is_stateless](json::object result) {
    if (is_stateless) {
      // The list depends on who asks, so it must not be cached.
      result["ttlMs"] = 0;
      result["cacheScope"] = "private";
    }
    done(to_json(result));
  };
  if (asked->method == "tools/list")
    service.list_tools(call, [reply](json::array tools) { reply({{"tools", std::move(tools)}}); });
  else
    reply(rpc_result(service, *asked));
}

std::string text_block(std::string_view text) {
  return object_writer{}.text("type", "text").text("text", text).finish();
}

} // namespace reeve::api
