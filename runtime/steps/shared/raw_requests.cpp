#include "runtime/steps/shared/raw_requests.hpp"

#include "runtime/base/text.hpp"
#include "runtime/connectors/requests.hpp"
#include "runtime/connectors/tools.hpp"
#include "runtime/formats/url.hpp"
#include "runtime/steps/shared/request_readings.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

/// Gives the URLs that the request may reach, since a proxy routes by the `Host` header.
std::vector<std::string> urls_of(const http_request& request) {
  std::vector urls{request.url};
  if (const auto host = find_header(request.headers, "host"))
    urls.push_back(fmt::format("{}://{}{}", request.url.substr(0, request.url.find(':')), *host,
                               path_of(request.url)));
  return urls;
}

void add_members(json::object& into, const json::object& more) {
  for (const auto& [name, value] : more)
    into[name] = copy_of(value);
}

void add_members(json::object& into, const json::value& more) {
  if (more.is_object())
    add_members(into, more.get_object());
}

/// A tool's rules name its arguments, which a service may take from the query or the body. Where
/// one has the name of a part of the request, such as `body`, a rule could mean either.
void add_readings(std::vector<json::value>& into, json::object parts,
                  const json::object* tool_arguments) {
  if (tool_arguments == nullptr) {
    into.emplace_back(std::move(parts));
    return;
  }
  // A lenient service may find arguments in broken JSON, which those in the query must not hide.
  if (const auto& body = parts.at("body");
      is_text(body) && trim(body.get_string()).starts_with('{')) {
    auto arguments = parts;
    add_members(arguments, *tool_arguments);
    into.emplace_back(std::move(arguments));
  }
  for (const auto& [first, second] : {std::pair{"body", "query"}, {"query", "body"}}) {
    json::value arguments = json::object{};
    add_members(arguments.get_object(), parts);
    add_members(arguments.get_object(), parts.at(first));
    add_members(arguments.get_object(), parts.at(second));
    add_members(arguments.get_object(), *tool_arguments);
    into.push_back(copy_of(arguments));
    add_members(arguments.get_object(), parts);
    into.push_back(std::move(arguments));
  }
}

struct recogniser {
  const json::value& body;
  recognition found{{.names = {}}};
  json::object tool_arguments;
  std::optional<action_class> tool_class;

  void add_tool(const connector_definition& connector, const tool_facts& tool,
                const json::value& arguments) {
    found.facts.names.push_back({connector.name, connector.category, tool.name});
    found.idempotent = tool.idempotent && (!tool_class || found.idempotent);
    found.cost = std::max(found.cost, tool.cost);
    tool_class = std::max(tool_class.value_or(tool.classed_as), tool.classed_as);
    add_members(tool_arguments, arguments);
  }

  void add_mcp_call(const connector_definition& connector, const json::value& message) {
    const auto* call = member(message, "params");
    if (call == nullptr || text_member(message, "method") != "tools/call")
      return;
    const auto* given = member(*call, "arguments");
    const auto arguments = given != nullptr ? *given : json::value{};
    for (auto& tool :
         mcp_tools(connector, json::array{json::object{{"name", text_member(*call, "name")}}})) {
      tool.classed_as = std::max(tool.classed_as, action_class::write);
      add_tool(connector, tool, arguments);
    }
  }

  void add(const connector_definition& connector, std::string_view method, std::string_view url) {
    const auto before = found.facts.names.size();
    for (const auto& [tool, arguments, classed_as] : recognise(connector, method, url, body)) {
      auto facts = facts_of(*tool);
      facts.classed_as = classed_as;
      add_tool(connector, facts, arguments);
    }
    if (connector.is_mcp) {
      add_mcp_call(connector, body);
      if (const auto* batch = body.if_array())
        for (const auto& message : *batch) {
          if (text_member(message, "method") != "tools/call")
            continue;
          // Each call is read alone, or one's arguments would hide or fill in another's.
          tool_arguments.clear();
          add_mcp_call(connector, message);
          found.facts.other_readings.emplace_back(tool_arguments);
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
                              std::string_view shown_url, json::value body, const masker& secrets) {
  auto readings = readings_of(request, shown_url, std::move(body));
  const auto methods = methods_of(request, readings);
  recogniser search{readings.back().body};
  const auto urls = urls_of(request);
  for (const auto* entry : workspace.connectors().serving(urls))
    for (const auto& url : urls)
      if (same_service(url, entry->connector->base_url))
        for (const auto& method : methods)
          search.add(*entry->connector, method, url);
  auto& facts = search.found.facts;
  if (facts.names.empty())
    facts.names.emplace_back();
  // A tool's class stands in for the method's only where there is no doubt about the method.
  facts.classed_as = search.tool_class.value_or(action_class::read);
  if (!search.tool_class || methods.size() > 1)
    for (const auto& method : methods)
      facts.classed_as = std::max(facts.classed_as, class_of_method(method));
  facts.natural_class = facts.classed_as;

  json::value from_path = std::move(search.tool_arguments);
  if (shown_url != request.url)
    secrets.hide(from_path);
  const auto* tool_arguments = search.tool_class ? from_path.if_object() : nullptr;
  const auto decoded_url = to_valid_utf8(percent_decode(shown_url));
  for (auto& [query, whole] : readings) {
    json::object parts{{"method", request.method}, {"url", shown_url}};
    parts["query"] = std::move(query);
    parts["body"] = std::move(whole);
    json::object decoded;
    if (methods.size() > 1 || decoded_url != shown_url)
      add_members(decoded, parts);
    add_readings(facts.other_readings, std::move(parts), tool_arguments);
    if (facts.args.is_null()) {
      facts.args = std::move(facts.other_readings.back());
      facts.other_readings.pop_back();
    }
    if (!decoded.empty()) {
      decoded["method"] = methods.back();
      decoded["url"] = decoded_url;
      add_readings(facts.other_readings, std::move(decoded), tool_arguments);
    }
  }
  return std::move(search.found);
}

json::object show_request(const recognition& known, json::object described) {
  json::object shown{{"type", "http"}, {"class", name_of(known.facts.classed_as)}};
  if (const auto* tool = known.tool()) {
    shown["connector"] = tool->connector;
    shown["tool"] = tool->tool;
  }
  for (auto& entry : described)
    shown[entry.key()] = std::move(entry.value());
  return shown;
}

} // namespace reeve
