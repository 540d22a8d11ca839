// From a raw request back to the tools that it could be.

#include "runtime/base/text.hpp"
#include "runtime/connectors/graphql.hpp"
#include "runtime/connectors/requests.hpp"
#include "runtime/formats/url.hpp"
#include "runtime/model/connector.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

using segments = std::vector<std::string>;

/// Without empty segments, and with dots resolved.
segments resolve(const segments& spelled) {
  segments resolved;
  for (const auto& segment : spelled) {
    if (segment == ".." && !resolved.empty())
      resolved.pop_back();
    else if (!segment.empty() && segment != "." && segment != "..")
      resolved.push_back(segment);
  }
  return resolved;
}

segments strict_reading(std::string_view path) {
  segments spelled;
  for (const auto segment : split(path, '/'))
    spelled.push_back(percent_decode(segment));
  return resolve(spelled);
}

/// Reads the path as servers do that decode before they split, take `\` for `/`, and drop
/// `;parameters`.
segments lenient_reading(std::string_view path) {
  auto decoded = percent_decode(path);
  std::ranges::replace(decoded, '\\', '/');
  segments spelled;
  for (const auto segment : split(decoded, '/'))
    spelled.emplace_back(segment.substr(0, segment.find(';')));
  return resolve(spelled);
}

/// Filters never convert types, so a number must be one here as it is in a call of the tool.
json::value typed_argument(const http_tool& tool, std::string_view name, std::string_view text) {
  const auto* properties =
      tool.input_schema ? member(tool.input_schema->source(), "properties") : nullptr;
  const auto* property = properties != nullptr ? member(*properties, name) : nullptr;
  const auto type = property != nullptr ? text_member(*property, "type") : "";
  if (type == "integer" || type == "number") {
    auto digits = text;
    while (digits.size() > 1 && (digits[0] == '0' || digits[0] == '+') && is_ascii_digit(digits[1]))
      digits.remove_prefix(1);
    if (auto number = parse_json(digits); number && is_number(*number))
      return *std::move(number);
  }
  return json::value(to_valid_utf8(text));
}

/// Marks a match as uncertain: the request may be this tool or something else.
void doubt(recognised_tool& found, std::string_view method) {
  found.classed_as = std::max(found.classed_as, class_of_method(method));
}

struct candidate : recognised_tool {
  /// For each segment: 2 if it is literal, 1 if it is partly so, and 0 if it is one argument.
  std::vector<int> literalness;

  /// Takes the arguments from one segment, and gives whether it fits.
  bool take(std::string_view pattern, std::string_view segment) {
    const auto pieces = path_pieces(pattern);
    const auto lower = to_lower(segment);
    const auto first = to_lower(pieces.front());
    const bool is_bare = pieces.size() == 3 && first.empty() && pieces.back().empty();
    literalness.push_back(pieces.size() == 1 ? 2 : (is_bare ? 0 : 1));
    if (!lower.starts_with(first))
      return false;
    auto from = first.size();
    for (std::size_t at = 1; at + 1 < pieces.size(); at += 2) {
      const auto after = to_lower(pieces[at + 1]);
      const auto end = at + 2 == pieces.size() ? lower.rfind(after) : lower.find(after, from + 1);
      if (end == std::string::npos || end <= from)
        return false;
      arguments[pieces[at]] = typed_argument(*tool, pieces[at], segment.substr(from, end - from));
      from = end + after.size();
    }
    return from == segment.size();
  }

  [[nodiscard]] bool hides(const candidate& other) const {
    return literalness != other.literalness &&
           std::ranges::equal(literalness, other.literalness, std::greater_equal{});
  }
};

std::optional<candidate> fit_path(const connector_definition& connector, const http_tool& tool,
                                  const segments& asked) {
  const auto route = tool.path.substr(0, tool.path.find('?'));
  const auto patterns = strict_reading(std::string{path_of(connector.base_url)} + route);
  candidate fit{{.tool = &tool, .classed_as = tool.classed_as}};
  const auto take = [&fit](auto& pattern, auto& segment) { return fit.take(pattern, segment); };
  if (!std::ranges::equal(patterns, asked, take))
    return std::nullopt;
  return fit;
}

bool fits_method(const connector_definition& connector, const http_tool& tool,
                 std::string_view method) {
  const auto plain = [](std::string_view name) { return name == "HEAD" ? "GET" : name; };
  const auto is_usual = [&](std::string_view name) {
    return plain(name) == "GET" || name == "POST";
  };
  // GraphQL servers, like some other services, do the same for a GET as for a POST.
  if ((connector.capabilities.get_or_post || !tool.graphql.empty()) && is_usual(tool.method))
    return is_usual(method);
  return plain(tool.method) == plain(method);
}

enum class query_fit { none, doubtful, exact };

/// Checks the URL against the parameters that the tool's path fixes, as in `/api?action=search`.
query_fit fit_query(const http_tool& tool, std::string_view url) {
  const auto given = query_parameters(url);
  auto fit = query_fit::exact;
  for (const auto& [name, fixed] : query_parameters(tool.path)) {
    if (path_pieces(name + fixed).size() > 1)
      continue;
    std::vector<std::string_view> values;
    for (const auto& [other, value] : given)
      if (equals_ignoring_case(other, name))
        values.emplace_back(value);
    const auto is_alike = [wanted = fixed](auto one) { return equals_ignoring_case(one, wanted); };
    if (!values.empty() && std::ranges::none_of(values, is_alike))
      return query_fit::none;
    // One that is left out could be in the body.
    if (values.size() != 1 || values.front() != fixed)
      fit = query_fit::doubtful;
  }
  return fit;
}

/// What a request asks in GraphQL, in whichever of the customary ways it is sent.
struct graphql_request {
  graphql_outline outline;
  json::object variables;
  bool is_opaque = false; ///< A part of it has no `query`, so the server may hold a stored one.

  void add_parameters(std::string_view url) {
    for (const auto& [name, value] : query_parameters(url))
      add_member(name, json::value(to_valid_utf8(value)));
  }

  void add_body(const json::value& body) {
    if (const auto* batch = body.if_array()) {
      for (const auto& one : *batch)
        add_body(one);
    } else if (const auto* members = body.if_object()) {
      is_opaque = is_opaque || !members->contains("query");
      for (const auto& entry : *members)
        add_member(entry.key(), entry.value());
    } else if (is_text(body)) {
      add_text(body.get_string());
    }
  }

private:
  void add_text(std::string_view text) {
    if (const auto parsed = parse_json(text); parsed && parsed->is_structured())
      return add_body(*parsed);
    outline.add(text);
    add_parameters("?" + std::string{text});
  }

  void add_member(std::string_view name, const json::value& value) {
    if (equals_ignoring_case(name, "query") && is_text(value))
      outline.add(value.get_string());
    if (!equals_ignoring_case(name, "variables"))
      return;
    const auto given = is_text(value) ? parse_json(value.get_string()) : value;
    if (given && given->is_object())
      variables.insert(given->get_object().begin(), given->get_object().end());
  }
};

bool asks_for(const graphql_outline& asked, const http_tool& tool) {
  graphql_outline own;
  own.add(tool.graphql);
  return std::ranges::any_of(own.fields, [&](auto& name) { return asked.fields.contains(name); });
}

void keep_asked_for(std::vector<recognised_tool>& found, std::string_view url,
                    const json::value& body) {
  const auto is_graphql = [](const recognised_tool& one) { return !one.tool->graphql.empty(); };
  if (std::ranges::none_of(found, is_graphql))
    return;
  graphql_request asked;
  asked.add_parameters(url);
  asked.add_body(body);
  std::erase_if(found,
                [&](auto& one) { return is_graphql(one) && !asks_for(asked.outline, *one.tool); });
  for (auto& one : found) {
    if (!is_graphql(one))
      continue;
    one.arguments.insert(asked.variables.begin(), asked.variables.end());
    // A document may hold a mutation beside a read, and must not be classed as that read.
    if (asked.outline.mutates || asked.is_opaque)
      doubt(one, one.tool->method);
  }
}

void add_fitting(const connector_definition& connector, std::string_view method,
                 std::string_view url, const segments& asked, std::vector<recognised_tool>& found) {
  std::vector<candidate> fitting;
  for (const auto& tool : connector.tools) {
    auto fit =
        fits_method(connector, tool, method) ? fit_path(connector, tool, asked) : std::nullopt;
    const auto query = fit ? fit_query(tool, url) : query_fit::none;
    if (query == query_fit::doubtful)
      doubt(*fit, method);
    if (query != query_fit::none)
      fitting.push_back(*std::move(fit));
  }
  for (const auto& one : fitting)
    if (std::ranges::none_of(fitting, [&one](auto& other) { return other.hides(one); }) &&
        std::ranges::count(found, one.tool, &recognised_tool::tool) == 0)
      found.push_back({one.tool, one.arguments, one.classed_as});
}

} // namespace

std::vector<std::string> service_names(std::string_view url) {
  const auto server = server_of(url);
  if (!server)
    return {};
  std::vector names{fmt::format("{} {}", server->host, server->port)};
  if (server->is_default_port)
    names.push_back(fmt::format("{} default", server->host));
  return names;
}

bool same_service(std::string_view url, std::string_view other_url) {
  const auto names = service_names(url);
  return std::ranges::find_first_of(names, service_names(other_url)) != names.end();
}

std::vector<recognised_tool> recognise(const connector_definition& connector,
                                       std::string_view method, std::string_view url,
                                       const json::value& body) {
  std::vector<recognised_tool> found;
  const auto strict = strict_reading(path_of(url));
  const auto verb = to_upper(method);
  add_fitting(connector, verb, url, strict, found);
  if (const auto lenient = lenient_reading(path_of(url)); lenient != strict) {
    add_fitting(connector, verb, url, lenient, found);
    for (auto& one : found)
      doubt(one, verb);
  }
  keep_asked_for(found, url, body);
  return found;
}

} // namespace reeve
