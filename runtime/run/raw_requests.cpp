#include "runtime/run/raw_requests.hpp"

#include "runtime/base/text.hpp"
#include "runtime/calls/url.hpp"
#include "runtime/connectors/requests.hpp"
#include "runtime/connectors/tools.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

json::object query_of(std::string_view url) {
  json::object fields;
  for (const auto& [name, value] : query_parameters(url))
    fields[to_valid_utf8(name)] = to_valid_utf8(value);
  return fields;
}

json::value body_of(const http_request& request) {
  if (request.body.empty())
    return nullptr;
  if (auto parsed = parse_json(request.body))
    return *std::move(parsed);
  if (to_lower(find_header(request.headers, "content-type").value_or("")).find("urlencoded") !=
      std::string::npos)
    return query_of("?" + request.body);
  return json::value(to_valid_utf8(request.body));
}

/// Many services let a header stand in for the method, and a proxy goes by `Host`.
std::vector<std::string> methods_of(const http_request& request) {
  std::vector methods{request.method};
  for (const auto* name : {"x-http-method-override", "x-http-method", "x-method-override"})
    if (const auto method = find_header(request.headers, name))
      methods.push_back(to_upper(trim(*method)));
  return methods;
}

std::vector<std::string> urls_of(const http_request& request) {
  std::vector urls{request.url};
  if (const auto host = find_header(request.headers, "host"))
    urls.push_back(fmt::format("{}://{}{}", request.url.substr(0, request.url.find(':')), *host,
                               path_of(request.url)));
  return urls;
}

void add_members(json::object& into, const json::value& more) {
  if (more.is_object())
    for (const auto& [name, value] : more.get_object())
      into[name] = value;
}

/// In a path, a query or a form every value is text, which the service then reads as a number.
json::value with_scalars_read(json::object arguments) {
  for (auto& entry : arguments)
    if (is_text(entry.value()))
      if (auto scalar = parse_json(entry.value().get_string()); scalar && !scalar->is_structured())
        entry.value() = *std::move(scalar);
  return arguments;
}

struct recogniser {
  const json::value& body;
  recognition found{{.names = {}}};
  json::object tool_arguments;
  std::optional<action_class> tool_harm;

  void add_tool(const connector_definition& connector, const tool_facts& tool,
                const json::value& arguments) {
    found.facts.names.push_back({connector.name, connector.category, tool.name});
    found.idempotent = tool.idempotent && (!tool_harm || found.idempotent);
    found.cost = std::max(found.cost, tool.cost);
    tool_harm = std::max(tool_harm.value_or(tool.harm), tool.harm);
    add_members(tool_arguments, arguments);
  }

  void add(const connector_definition& connector, std::string_view method, std::string_view url) {
    const auto before = found.facts.names.size();
    for (const auto& [tool, arguments, harm] : recognise(connector, method, url, body)) {
      auto facts = facts_of(*tool);
      facts.harm = harm;
      add_tool(connector, facts, arguments);
    }
    if (const auto* call = member(body, "params"); call != nullptr &&
                                                   connector.type == connector_type::mcp &&
                                                   text_member(body, "method") == "tools/call") {
      const auto* arguments = member(*call, "arguments");
      for (auto& tool :
           mcp_tools(connector, json::array{json::object{{"name", text_member(*call, "name")}}})) {
        tool.harm = std::max(tool.harm, action_class::write);
        add_tool(connector, tool, arguments != nullptr ? *arguments : json::value{});
      }
    }
    if (found.facts.names.size() == before)
      found.facts.names.push_back({connector.name, connector.category, {}});
  }
};

} // namespace

const action_name* recognition::tool() const {
  const auto found = std::find_if(facts.names.begin(), facts.names.end(),
                                  [](const action_name& name) { return !name.tool.empty(); });
  return found == facts.names.end() ? nullptr : &*found;
}

recognition recognise_request(const workspace_view& workspace, const http_request& request,
                              json::value body) {
  if (!body.is_structured())
    body = body_of(request);
  const auto methods = methods_of(request);
  recogniser search{body};
  for (const auto* entry : workspace.all(resource_kind::connector))
    for (const auto& url : urls_of(request))
      if (same_service(url, entry->connector->base_url))
        for (const auto& method : methods)
          search.add(*entry->connector, method, url);
  auto& facts = search.found.facts;
  if (facts.names.empty())
    facts.names.emplace_back();
  // A tool's class stands in for the method's only where there is no doubt about the method.
  facts.harm = search.tool_harm.value_or(action_class::read);
  if (!search.tool_harm || methods.size() > 1)
    for (const auto& method : methods)
      facts.harm = std::max(facts.harm, class_of_method(method));
  facts.natural_harm = facts.harm;

  const json::value query = query_of(request.url);
  json::object arguments;
  if (search.tool_harm) {
    // A tool's rules name its arguments, and a service may take either of two with one name.
    for (const auto& [first, second] : {std::pair{&std::as_const(body), &query}, {&query, &body}}) {
      arguments.clear();
      add_members(arguments, *first);
      add_members(arguments, *second);
      add_members(arguments, search.tool_arguments);
      facts.other_readings.emplace_back(arguments);
      facts.other_readings.push_back(with_scalars_read(arguments));
    }
  }
  arguments["method"] = request.method;
  arguments["url"] = request.url;
  arguments["query"] = query;
  arguments["body"] = std::move(body);
  facts.args = std::move(arguments);
  return std::move(search.found);
}

} // namespace reeve
