#pragma once

#include "runtime/model/call.hpp"
#include "runtime/model/connector.hpp"

/// From a tool and its arguments to a call, and from a raw request back to a tool.
namespace reeve {

/// Checks the arguments against the tool's schema and path, and words any fault so that a model can
/// act on it. No argument can change another part of the path. `secrets` gives `secrets.NAME`.
/// Leaves `trusted_host` false.
result<http_request> render_tool_request(const connector_definition& connector,
                                         const http_tool& tool, const json::object& arguments,
                                         const scope& secrets);

/// The arguments of an `action` step, with data escaped where the tool takes markup, a file or JSON
/// in a form. `tool` is null if the step names no HTTP tool that the workspace has.
result<json::value> render_arguments(const value_template& arguments, const http_tool* tool,
                                     const scope& data);

/// Leaves `name` empty and `trusted_host` false.
result<mcp_endpoint> render_endpoint(const connector_definition& connector, const scope& secrets);

/// The same host, in any spelling of its name or address, and the same port or both default ones.
bool same_service(std::string_view url, std::string_view other_url);
/// Two URLs are the same service just if they have one of these in common.
std::vector<std::string> service_names(std::string_view url);

struct recognised_tool {
  const http_tool* tool = nullptr;
  /// From its path, and for a GraphQL tool its variables.
  json::object arguments;
  /// The request's class: the tool's, but no lower than the method's unless the request can be
  /// nothing but that tool.
  action_class classed_as = action_class::write;
};

/// The tools that a request to the connector's host could be, however its path is spelled: in
/// another letter case, percent-encoded, with dot segments, or with doubled or trailing slashes.
/// HEAD counts as GET. A tool whose path is more literal hides one that fits only by its `{…}`.
/// GraphQL tools are told apart by the fields that `body` asks for.
std::vector<recognised_tool> recognise(const connector_definition& connector,
                                       std::string_view method, std::string_view url,
                                       const json::value& body);

} // namespace reeve
