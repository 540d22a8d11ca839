#pragma once

#include "runtime/definition/connector.hpp"
#include "runtime/definition/field.hpp"

namespace reeve {

/// A tool's path cut at its braces: text, then each argument's name with the text that follows it.
/// So the names are at the odd positions.
std::vector<std::string_view> path_pieces(std::string_view path);
/// Each name once, in order.
std::vector<std::string_view> path_arguments(std::string_view path);

namespace reading {

/// Reads `encoding`, `fail_if` and `tools`, which add to the connector's or replace them by name.
void read_http_tools(object_reader& top, connector_definition& connector);

} // namespace reading
} // namespace reeve
