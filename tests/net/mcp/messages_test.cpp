#include "net/mcp/messages.hpp"

#include "net/mcp/param_headers.hpp"
#include "net/mcp/tool_list.hpp"
#include "net/mcp/tool_results.hpp"

#include <catch2/catch.hpp>

using namespace reeve;
using namespace reeve::mcp;
using namespace std::chrono_literals;
using Catch::Contains;

namespace {

json::value parsed(std::string_view text) {
  return *parse_json(text);
}

json::value tool_with(std::string_view schema) {
  return json::object{{"name", "find"}, {"inputSchema", parsed(schema)}};
}

} // namespace

TEST_CASE("Only JSON-RPC counts as a message, alone or in a batch", "[mcp]") {
  CHECK(read_messages(R"({"jsonrpc":"2.0","id":1,"result":{}})").size() == 1);
  CHECK(read_messages(R"([{"jsonrpc":"2.0","method":"a"},7,{"jsonrpc":"2.0","method":"b"}])")
            .size() == 2);
  CHECK(was_repaired(read_messages("{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":\"\xff\"}").at(0)));
  for (const auto* text : {"", "ready", "7", R"({"id":1,"result":{}})", R"({"jsonrpc":"2.0"})"})
    CHECK(read_messages(text).empty());
}

TEST_CASE("A server is stateless only if it speaks our stateless revision", "[mcp]") {
  CHECK(speaks_stateless(parsed(R"({"result":{"supportedVersions":["2026-07-28"]}})")));
  CHECK(
      speaks_stateless(parsed(R"({"error":{"code":-32022,"data":{"supported":["2026-07-28"]}}})")));
  for (const auto* text : {R"({"result":{}})", R"({"error":{"code":-32601}})",
                           R"({"error":{"code":-32022,"data":{"supported":["2025-11-25"]}}})"})
    CHECK_FALSE(speaks_stateless(parsed(text)));
}

TEST_CASE("An MCP result is its structured content, else its text", "[mcp]") {
  const auto both = read_tool_result(
      parsed(R"({"content":[{"type":"text","text":"x"}],"structuredContent":[1]})"));
  CHECK((both.is_structured && both.value == json::array{1}));

  const auto mixed = read_tool_result(parsed(R"({"content":[
      {"type":"text","text":"a"}, {"type":"audio","mimeType":"audio/wav","data":"AAAA"},
      {"type":"resource","resource":{"uri":"x://1","text":"b"}},
      {"type":"resource","resource":{"uri":"x://2","blob":"AAAA"}}]})"));
  CHECK(mixed.has_files);
  CHECK(mixed.value == parsed(R"({"value":"a\nb","files":[
      {"filename":"","content_type":"audio/wav","data":"AAAA"},
      {"filename":"2","content_type":"","data":"AAAA"}]})"));
  CHECK_FALSE((mixed.is_structured || mixed.is_error));

  const auto silent = read_tool_result(parsed(R"({"isError":true})"));
  CHECK((silent.is_error && silent.value == "the tool failed without saying why"));
}

TEST_CASE("A tool's questions are declined, and its state goes back untouched", "[mcp]") {
  json::object params;
  CHECK_FALSE(supply_input(
      parsed(R"({"requestState":"s","inputRequests":{"q":{"method":"elicitation/create"}}})"),
      params));
  CHECK(to_json(params) == R"({"requestState":"s","inputResponses":{"q":{"action":"decline"}}})");
  const auto flaw = supply_input(
      parsed(R"({"inputRequests":{"q":{"method":"sampling/createMessage"}}})"), params);
  REQUIRE(flaw);
  CHECK_THAT(flaw->message, Contains("sampling/createMessage"));
}

TEST_CASE("An argument becomes a header only through properties, and stays data", "[mcp]") {
  const auto tool = tool_with(R"({"properties":{"where":{"properties":{
      "region":{"type":["string","null"],"x-mcp-header":"Region"}}}}})");
  CHECK_FALSE(check_param_headers(tool));
  const auto header_for = [&](const json::value& region) {
    const auto headers = call_headers(tool, {{"where", json::object{{"region", region}}}});
    return std::string{find_header(headers, "Mcp-Param-Region").value_or("absent")};
  };
  CHECK(header_for("north") == "north");
  CHECK(header_for(nullptr) == "absent");
  CHECK(header_for("a\r\nb") == "=?base64?YQ0KYg==?=");
  CHECK(header_for("=?base64?x?=") == "=?base64?PT9iYXNlNjQ/eD89?=");

  CHECK(check_param_headers(
      tool_with(R"({"properties":{"all":{"items":{"type":"string","x-mcp-header":"A"}}}})")));
}

TEST_CASE("A listing with ever new cursors ends with a warning", "[mcp]") {
  tool_list tools{false};
  int pages = 1;
  while (tools.add_page(json::object{{"tools", json::array{json::object{{"name", "same"}}}},
                                     {"ttlMs", 5000 - pages},
                                     {"nextCursor", std::to_string(pages)}}))
    REQUIRE(++pages <= 1000);
  CHECK(tools.as_reply().value.as_array().size() == 1);
  CHECK_THAT(tools.as_reply().warning, Contains("cut after 1000 pages"));
  CHECK(tools.lifetime() == 4s);
}
