#include "tests/runtime/definition/reading.hpp"

#include "runtime/definition/connector.hpp"
#include <random>

using namespace reeve;
using namespace reeve::test_reading;
using Catch::Contains;

namespace {

const std::string local = "base_url: http://127.0.0.1:81\n";

const std::string shop = R"(kind: connector
category: Commerce
base_url: http://127.0.0.1:81/api/
headers: {Authorization: "Bearer {{ secrets.SHOP_KEY }}", X-Api-Key: hunter2, X-Version: 2}
signing_secret: hunter3
encoding: form
fail_if: ok == false
tools:
  - {name: get_order, method: get, path: "/orders/{id}", description: One order}
  - {name: list, method: GET, path: /orders, paginate: {items: data}}
  - {name: drop, method: DELETE, path: "/orders/{id}", idempotent: true}
  - {name: refund, method: POST, path: /refunds, class: payment, cost_usd: 0.01, encoding: json}
)";

checked<connector_definition> read_back(const checked<connector_definition>& first) {
  const auto text = to_json(first.resolved);
  const auto shown = R"({"version":2,"events_url":null,"warnings":[],)" + text.substr(1);
  CHECK(to_json(accepted(connector(shown)).resolved) == text);
  auto second = accepted(read_connector(stored(first), {}));
  CHECK(to_json(second.resolved) == text);
  return second;
}

std::string with_tool(const std::string& keys) {
  return local + "tools: [{name: a, " + keys + "}]";
}

} // namespace

TEST_CASE("an HTTP connector's tools take what the connector and their method say",
          "[definition]") {
  const auto read = accepted(connector(shop));
  CHECK_THAT(to_json(read.resolved), !Contains("hunter") && Contains("{{ secrets.SHOP_KEY }}"));
  REQUIRE(read.references.size() == 1);
  CHECK(read.references[0].name == "SHOP_KEY");
  CHECK_FALSE(read.references[0].by_step);

  const auto made = read_back(read).definition;
  CHECK(made.category == "commerce");
  CHECK(made.base_url == "http://127.0.0.1:81/api");
  CHECK(made.headers.at(1).second.literal_prefix() == "hunter2");
  CHECK(made.signing_secret.inline_text == "hunter3");
  CHECK(made.sender == "standard_webhooks");
  CHECK(made.find_tool("get_order")->classed_as == action_class::read);
  CHECK(made.find_tool("get_order")->encoding == request_encoding::form);
  CHECK(made.find_tool("get_order")->fail_if);
  CHECK(made.find_tool("list")->paginate);
  CHECK(made.find_tool("drop")->classed_as == action_class::destructive);
  CHECK(made.find_tool("drop")->idempotent);
  CHECK(made.find_tool("refund")->classed_as == action_class::payment);
  CHECK(made.find_tool("refund")->cost == one_dollar / 100);
  CHECK(made.find_tool("refund")->encoding == request_encoding::json);
  CHECK(made.find_tool("none") == nullptr);
}

TEST_CASE("an MCP connector has a command or a URL", "[definition]") {
  const auto process = read_back(accepted(connector(
      "{type: mcp, command: [server, /srv], classes: {'read_*': Read}, trust_annotations: true}")));
  CHECK(process.definition.command == std::vector<std::string>{"server", "/srv"});
  CHECK(process.definition.classes.at(0).second == action_class::read);
  CHECK(process.definition.trust_annotations);

  const auto remote =
      read_back(accepted(connector("{type: mcp, url: 'http://127.0.0.1/mcp/', token: a}")));
  CHECK(remote.definition.base_url == "http://127.0.0.1/mcp/");
  CHECK(remote.definition.token.inline_text == "a");
  CHECK_THAT(
      listed(accepted(connector("{type: mcp, url: 'http://127.0.0.1/?api_key=a'}")).warnings),
      Contains("`api_key` looks like a credential"));
}

TEST_CASE("a variable is hidden if its name or its text looks secret", "[definition]") {
  const auto read = accepted(connector(R"(
type: mcp
command: [server]
env:
  API_TOKEN: hunter2
  MAPS_KEY: hunter2
  DATABASE_URL: postgres://ann:hunter2@127.0.0.1/shop
  UPSTREAM: Bearer hunter2
  MIXED_TOKEN: "hunter2 {{ secrets.A }}"
  OTHER_TOKEN: "{{ secrets.B }}"
  OTHER_URL: "postgres://ann:{{ secrets.C }}@127.0.0.1/shop"
  KEYBOARD: uk
)"));
  CHECK_THAT(to_json(read.resolved), !Contains("hunter2") && Contains("secrets.B") &&
                                         Contains("secrets.C") && Contains(R"("uk")"));
  const auto loaded = read_back(read);
  CHECK(loaded.definition.environment.at(2).second.literal_prefix() ==
        "postgres://ann:hunter2@127.0.0.1/shop");
  CHECK(loaded.references.size() == 3);
}

TEST_CASE("each slip in a connector gives one fault", "[definition]") {
  const std::string get = "method: GET, path: /a, ";
  const std::string mcp = "type: mcp\ncommand: [server]\n";
  for (const auto& [text, words] :
       cases{{"type: githb", "did you mean `github`?"},
             {"category: a", "`base_url` is required"},
             {"base_url: 'http://127.0.0.1/?a=1'", "no `?`"},
             {"base_url: 'http://ann:pw@127.0.0.1/'", "no user name"},
             {"base_url: 'http://{{ secrets.HOST }}/'", "can name only a variable"},
             {local + "tool: []", "did you mean `tools`?"},
             {local + "headers: {A: '{{ stimulus.a }}'}", "only a secret"},
             {local + "token: a\nheaders: {Authorization: b}", "keep one of the two"},
             {local + "encoding: xml", "json, form, multipart"},
             {local + "sender: githb", "did you mean `github`?"},
             {local + "command: [a]", "needs `type: mcp`"},
             {local + "git_url: http://127.0.0.1", "needs `type: github`"},
             {with_tool("path: /a"), "tools[0].method:2: `method` is required"},
             {with_tool("method: GET, path: a"), "must start with `/`"},
             {with_tool("method: GET, path: '/{{ id }}'"), "single braces"},
             {with_tool(get + "class: reed"), "did you mean `read`?"},
             {with_tool(get + "fail_if: ok =="), "tools[0].fail_if"},
             {with_tool(get + "input_schema: {type: array}"), "`type: object`"},
             {with_tool("method: GET, path: '/{id}', input_schema: {additionalProperties: false}"),
              "this schema forbids"},
             {with_tool("method: POST, path: /a, paginate: {}"), "only a read"},
             {with_tool("method: GET, path: /a}, {name: a, method: GET, path: /b"), "another tool"},
             {with_tool("graphql: '{a}', paginate: {}"), "take the cursor as an argument"},
             {"type: mcp", "exactly one of `command` and `url`"},
             {"type: mcp\ncommand: server --flag", "as a list"},
             {"type: mcp\ncommand: [server, '{{ secrets.A }}']", "through `env`"},
             {mcp + "token: a", "needs `url`"},
             {mcp + "tools: []", "come from the MCP server"},
             {mcp + "classes: {a: reed}", "did you mean `read`?"},
             {"type: mcp\nurl: http://127.0.0.1\nenv: {A: a}", "needs `command`"}}) {
    const auto faults = refused(connector(text));
    CAPTURE(text, faults);
    CHECK_THAT(faults, Contains(words));
    CHECK(std::ranges::count(faults, '\n') == 1);
  }
  CHECK_THAT(refused(read_connector(document_of(local), "sandbox")), Contains("another name"));
}

TEST_CASE("a ready-made connector needs only a token", "[definition]") {
  for (const auto& [type, expected] :
       cases{{"github", "source_control list_pull_requests:read get_pull_request:read "
                        "list_pull_request_files:read list_reviews:read list_issues:read "
                        "get_issue:read list_comments:read comment:write open_issue:write "
                        "open_pull_request:write merge_pull_request:destructive"},
             {"slack", "chat post_message:write list_messages:read list_replies:read "
                       "list_channels:read add_reaction:write"},
             {"plain_com", "support get_thread:read list_threads:read reply:write add_note:write "
                           "mark_done:write"}}) {
    const auto read = read_back(accepted(connector("token: abc\ntype: " + type)));
    auto found = read.definition.category;
    for (const auto& tool : read.definition.tools)
      found += fmt::format(" {}:{}", tool.name, name_of(tool.classed_as));
    CHECK(found == expected);
    CHECK(read.definition.sender == type);
    CHECK(member(read.resolved, "tools") == nullptr);
  }
}

TEST_CASE("a ready-made connector takes another address, headers and tools", "[definition]") {
  const auto usual = connector_from("type: github");
  CHECK(usual.git_url == "https://github.com");
  const auto made = read_back(accepted(connector(R"(
type: github
base_url: http://127.0.0.1:81/api/v3
headers: {accept: text/plain}
tools:
  - {name: comment, method: POST, path: /comments, class: payment}
  - {name: whoami, method: GET, path: /user}
)")))
                        .definition;
  CHECK(made.git_url == "http://127.0.0.1:81");
  CHECK(made.headers.size() == usual.headers.size());
  CHECK(made.tools.size() == usual.tools.size() + 1);
  CHECK(made.find_tool("comment")->classed_as == action_class::payment);
}

TEST_CASE("a mistyped connector is refused with a line, or reads back equal", "[definition]") {
  std::mt19937 random{11};
  constexpr std::string_view keys = "{}[]:,-*&/?%'\" \n.1a";
  int passed = 0;
  for (int round = 0; round < 1000; ++round) {
    auto text = shop;
    text.replace(random() % text.size(), random() % 3, random() % 3, keys[random() % keys.size()]);
    CAPTURE(text);
    const auto documents = read_documents(text);
    if (!documents)
      continue;
    if (const auto read = read_connector(documents->at(0), "shop")) {
      ++passed;
      read_back(*read);
    } else {
      REQUIRE(read.error().at(0).line > 0);
    }
  }
  CHECK(passed > 100);
}
