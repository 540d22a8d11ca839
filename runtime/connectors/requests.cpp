#include "runtime/connectors/requests.hpp"

#include "runtime/base/file_value.hpp"
#include "runtime/base/text.hpp"
#include "runtime/calls/http_call.hpp"
#include "runtime/calls/mrkdwn.hpp"
#include "runtime/calls/paging.hpp"
#include "runtime/formats/url.hpp"
#include "runtime/model/connector.hpp"

#include "runtime/formats/wording.hpp"
#include <fmt/core.h>

namespace reeve {
namespace {

result<std::string> render_token(const credential& token, const scope& secrets) {
  if (token.secret_name.empty())
    return token.inline_text;
  const auto* value = find_first(path{{"secrets", token.secret_name}}, secrets);
  if (value == nullptr)
    return fault{fmt::format("there is no secret {0}; store it with `reeve secret set {0}`",
                             token.secret_name)};
  return to_display(*value);
}

result<header_list> render_credentials(const credential_fields& fields, const scope& secrets) {
  header_list rendered;
  for (const auto& [name, source] : fields) {
    auto value = source.render_text(secrets);
    if (!value)
      return value.error();
    rendered.emplace_back(name, *std::move(value));
  }
  return rendered;
}

result<header_list> render_headers(const connector_definition& connector, const scope& secrets) {
  auto headers = render_credentials(connector.headers, secrets);
  if (!headers)
    return headers;
  if (connector.token.given()) {
    const auto token = render_token(connector.token, secrets);
    if (!token)
      return token.error();
    headers->emplace_back(connector.token_header,
                          fmt::format("{}{}", connector.token_prefix, trim(*token)));
  }
  for (auto& [name, value] : *headers) {
    value = std::string{trim(value)};
    if (auto wrong = check_header(name, value))
      return *std::move(wrong);
  }
  return headers;
}

/// Some servers decode a slash before they resolve dots, so escaping alone is not enough.
bool could_climb(std::string text) {
  std::ranges::replace(text, '\\', '/');
  return std::ranges::any_of(split(text, '/'),
                             [](std::string_view piece) { return piece == "." || piece == ".."; });
}

result<std::string> render_path_argument(const json::object& arguments, std::string_view name) {
  const auto* value = arguments.if_contains(name);
  if (value == nullptr || value->is_null())
    return fault{fmt::format("the argument `{}` is required", name)};
  if (value->is_structured())
    return fault{fmt::format("the argument `{}` must be text or a number, but it is {}", name,
                             describe_type(*value))};
  const auto text = to_display(*value);
  if (text.empty() || could_climb(text))
    return fault{fmt::format("the argument `{}` goes in a URL's path, so it cannot be empty, or be "
                             "or hold a `.` or `..` segment",
                             name)};
  return percent_encode(text);
}

/// The tool's URL, with placeholder arguments that match no literal segment of a path.
std::string neutral_url(const connector_definition& connector, const http_tool& tool) {
  const auto pieces = path_pieces(tool.path);
  auto url = connector.base_url;
  for (std::size_t at = 0; at < pieces.size(); ++at)
    url += at % 2 == 0 ? pieces[at] : "%01";
  return url;
}

/// `/users/{id}` must not become a way to `/users/all`, which has a class and rules of its own.
std::optional<fault> refuse_other_tool(const connector_definition& connector, const http_tool& tool,
                                       std::string_view url) {
  const auto alike = recognise(connector, tool.method, neutral_url(connector, tool), nullptr);
  for (const auto& one : recognise(connector, tool.method, url, nullptr))
    if (one.tool->name != tool.name &&
        std::ranges::count(alike, one.tool, &recognised_tool::tool) == 0)
      return fault{fmt::format(
          "these arguments lead to the path of the tool `{}`; call that instead", one.tool->name)};
  return std::nullopt;
}

result<std::string> render_url(const connector_definition& connector, const http_tool& tool,
                               const json::object& arguments) {
  const auto pieces = path_pieces(tool.path);
  auto text = connector.base_url + std::string{pieces.front()};
  for (std::size_t at = 1; at + 1 < pieces.size(); at += 2) {
    auto value = render_path_argument(arguments, pieces[at]);
    if (!value)
      return value;
    text.append(*value).append(pieces[at + 1]);
  }
  auto url = clean_url(text);
  if (url && pieces.size() > 1 && tool.graphql.empty())
    if (auto other = refuse_other_tool(connector, tool, *url))
      return *std::move(other);
  return url;
}

json::object outside_path(const http_tool& tool, const json::object& arguments) {
  const auto in_path = path_arguments(tool.path);
  json::object rest;
  for (const auto& entry : arguments)
    if (!reading::contains(in_path, entry.key()))
      rest.emplace(entry.key(), entry.value());
  return rest;
}

/// Servers differ on which of two equal parameters wins, so the path's own cannot be repeated.
std::optional<fault> refuse_fixed_parameter(std::string_view url, const json::object& arguments) {
  for (const auto& [name, value] : query_parameters(url))
    if (arguments.contains(name))
      return fault{fmt::format("this tool sets `{}` itself; leave that argument out", name)};
  return std::nullopt;
}

bool sends_body(const http_tool& tool) {
  return tool.method != "GET" && tool.method != "HEAD" && tool.method != "DELETE";
}

bool sends_fields(const http_tool& tool) {
  return sends_body(tool) && tool.graphql.empty() &&
         (tool.encoding == request_encoding::form || tool.encoding == request_encoding::multipart);
}

result<http_request> with_arguments(http_request request, const http_tool& tool,
                                    json::object arguments) {
  if (auto fixed = refuse_fixed_parameter(request.url, arguments))
    return *std::move(fixed);
  if (!tool.graphql.empty())
    return with_body(std::move(request), request_encoding::json,
                     json::object{{"query", tool.graphql}, {"variables", std::move(arguments)}});
  if (sends_body(tool))
    return with_body(std::move(request), tool.encoding, std::move(arguments));
  const json::value query(std::move(arguments));
  if (auto lost = check_filters(query))
    return *std::move(lost);
  auto url = with_query(std::move(request.url), query);
  if (!url)
    return url.error();
  request.url = *std::move(url);
  return request;
}

/// Schemas describe a file part as a string, of the format `binary`.
std::optional<std::string> mismatch(const json_schema& schema, const json::object& arguments) {
  if (!schema.mismatch(arguments))
    return std::nullopt;
  auto with_names = arguments;
  for (auto& argument : with_names) {
    auto* list = argument.value().if_array();
    for (auto& one :
         list != nullptr ? std::span{list->data(), list->size()} : std::span{&argument.value(), 1})
      if (is_file(one))
        one = std::string{text_member(one, "filename")};
  }
  return schema.mismatch(with_names);
}

} // namespace

result<http_request> render_tool_request(const connector_definition& connector,
                                         const http_tool& tool, const json::object& arguments,
                                         const scope& secrets) {
  if (const auto wrong = tool.input_schema ? mismatch(*tool.input_schema, arguments) : std::nullopt)
    return fault{fmt::format("the arguments do not fit the schema of `{}`. {}", tool.name, *wrong)};
  auto url = render_url(connector, tool, arguments);
  if (!url)
    return url.error();
  auto headers = render_headers(connector, secrets);
  if (!headers)
    return headers.error();
  auto rest = outside_path(tool, arguments);
  if (auto wrong = tool.paginate ? ask_for_page_size(*tool.paginate, rest) : std::nullopt)
    return *std::move(wrong);
  return with_arguments({tool.method, *std::move(url), *std::move(headers)}, tool, std::move(rest));
}

result<json::value> render_arguments(const value_template& arguments, const http_tool* tool,
                                     const scope& data) {

  if (tool != nullptr && sends_fields(*tool))
    return tool->mrkdwn.empty()
               ? render_fields(arguments, data, misfit_rule::fail)
               : render_fields_with_mrkdwn(arguments, tool->mrkdwn, data, misfit_rule::fail);
  if (tool == nullptr || tool->mrkdwn.empty())
    return arguments.render(data);
  return render_with_mrkdwn(arguments, tool->mrkdwn, data);
}

result<mcp_endpoint> render_endpoint(const connector_definition& connector, const scope& secrets) {
  auto environment = render_credentials(connector.environment, secrets);
  if (!environment)
    return environment.error();
  auto headers = render_headers(connector, secrets);
  if (!headers)
    return headers.error();
  auto url = connector.base_url.empty() ? std::string{} : clean_url(connector.base_url);
  if (!url)
    return url.error();
  return mcp_endpoint{.command = connector.command,
                      .environment = *std::move(environment),
                      .url = *std::move(url),
                      .headers = *std::move(headers),
                      .unconfined = connector.unconfined};
}

} // namespace reeve
