// The tools at `/mcp`, which data/mcp_tools.yaml lists. Each is a request to the API.

#include "net/gateway/embedded.hpp"
#include "net/gateway/handlers.hpp"
#include "net/gateway/mcp_server.hpp"
#include "net/gateway/routes.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/object_writer.hpp"
#include "runtime/base/text.hpp"
#include "runtime/formats/schema.hpp"

#include <algorithm>

namespace reeve::api {
namespace {

struct tool {
  const json::value* source = nullptr;
  const route* target = nullptr;
  json_schema arguments;
};

const json::value& tool_file() {
  static const auto file =
      read_documents(find_embedded(data_files(), "mcp_tools.yaml")->bytes)->at(0).value;
  return file;
}

const json::object& object_member(const json::value& value, std::string_view key) {
  static const json::object empty;
  const auto* found = member(value, key);
  return found != nullptr ? found->as_object() : empty;
}

/// Throws if the data in the binary is faulty, which is a bug.
tool read_tool(const json::value& source) {
  const auto routes = all_routes();
  const auto target = std::ranges::find(routes, text_member(source, "route"), [](const route& one) {
    return fmt::format("{} {}", one.method, one.path);
  });
  if (target == routes.end())
    throw std::logic_error{"an MCP tool has no route"};
  json::object schema{
      {"type", "object"}, {"properties", source.at("arguments")}, {"additionalProperties", false}};
  if (const auto* required = member(source, "required"))
    schema["required"] = *required;
  return {&source, &*target, *json_schema::parse(schema)};
}

const std::vector<tool>& all_tools() {
  static const auto tools = [] {
    std::vector<tool> read;
    for (const auto& source : tool_file().at("tools").as_array())
      read.push_back(read_tool(source));
    return read;
  }();
  return tools;
}

json::object describe(const tool& one) {
  json::object hints{{"readOnlyHint", one.target->method == "GET"}, {"openWorldHint", false}};
  for (const auto& [name, value] : object_member(*one.source, "hints"))
    hints[name] = value;
  return {{"name", one.source->at("name")},
          {"description", one.source->at("description")},
          {"inputSchema", one.arguments.source()},
          {"annotations", std::move(hints)}};
}

/// Models often give null for what they mean to leave out.
void fill_defaults(const tool& one, json::object& arguments) {
  for (const auto& [name, schema] : object_member(*one.source, "arguments")) {
    if (const auto* given = arguments.if_contains(name); given != nullptr && given->is_null())
      arguments.erase(name);
    if (const auto* usual = member(schema, "default"))
      arguments.emplace(name, *usual);
  }
}

/// Each argument becomes exactly one path segment, so none can select another route.
request request_for(const tool& one, json::object arguments) {
  request made{.method = std::string{one.target->method}, .path = std::string{one.target->path}};
  for (const auto segment : split(one.target->path.substr(1), '/')) {
    const auto name = segment.starts_with('{') ? segment.substr(1, segment.size() - 2) : "";
    made.segments.push_back(name.empty() ? std::string{segment} : to_display(arguments.at(name)));
    arguments.erase(name);
  }
  for (const auto& [name, value] : object_member(*one.source, "fixed"))
    made.query.emplace_back(name, to_display(value));
  const auto& headers = object_member(*one.source, "headers");
  for (const auto& [name, value] : arguments) {
    if (name == text_member(*one.source, "body"))
      made.body = to_display(value);
    else if (const auto* header = headers.if_contains(name))
      made.headers.emplace_back(to_lower(header->as_string()), to_display(value));
    else
      made.query.emplace_back(name, to_display(value));
  }
  return made;
}

std::string tool_result(std::string_view text, bool is_error) {
  std::vector blocks{text_block(text)};
  if (text.find(R"(_cut":{"size":)") != std::string_view::npos)
    blocks.push_back(text_block(text_member(tool_file(), "when_cut")));
  return object_writer{}.raw("content", json_list(blocks)).boolean("isError", is_error).finish();
}

/// The API request that a tool makes. Its response becomes the tool's result, and holding it holds
/// the client's request.
class tool_exchange final : public exchange {
public:
  tool_exchange(request made, exchange_ptr client, tool_reply done)
      : made_(std::move(made)), client_(std::move(client)), done_(std::move(done)) {}

  request& incoming() override { return made_; }

  void reply(server_response response) override {
    object_writer result{tool_result(response.body, response.status >= 400)};
    if (response.status < 400)
      result.raw("structuredContent", response.body);
    done_(result.finish());
  }
  void hold(duration span, std::function<void(bool)> expired) override {
    client_->hold(span, std::move(expired));
  }

  void begin_stream(server_response head) override { streamed_ = std::move(head); }
  void write(std::string piece, std::function<void()> written) override {
    streamed_.body += piece;
    if (written && streamed_.body.size() > largest_tool_result)
      reply(problem(413, fmt::format("A tool's result has at most {} MB. Give a lower `limit` or "
                                     "`preview_bytes`, or use the HTTP API.",
                                     largest_tool_result / limits::megabyte)));
    else if (written)
      written();
  }
  void close_stream() override { reply(std::move(streamed_)); }

private:
  request made_;
  exchange_ptr client_;
  tool_reply done_;
  server_response streamed_;
};

/// Those that the caller's role allows.
void list_api_tools(api_call& call, const std::function<void(json::array)>& done) {
  json::array listed;
  for (const auto& one : all_tools())
    if (call.caller->role >= one.target->needs.value_or(member_role::viewer))
      listed.push_back(describe(one));
  done(std::move(listed));
}

void call_api_tool(api_call& call, mcp_tool_call asked) {
  auto& [name, arguments, done, refuse_name] = asked;
  const auto& tools = all_tools();
  const auto found = std::ranges::find(
      tools, name, [](const tool& one) { return text_member(*one.source, "name"); });
  if (found == tools.end())
    return refuse_name();
  fill_defaults(*found, arguments);
  if (const auto wrong = found->arguments.mismatch(arguments))
    return done(tool_result("The arguments are not valid: " + *wrong, true));
  auto made = request_for(*found, std::move(arguments));
  made.headers.emplace_back("authorization", call.incoming().header("authorization"));
  call.api->relay(std::make_shared<tool_exchange>(std::move(made), call.exchange, std::move(done)));
}

} // namespace

void post_mcp(api_call& call) {
  serve_mcp(call,
            {std::string{text_member(tool_file(), "instructions")}, list_api_tools, call_api_tool});
}

} // namespace reeve::api
