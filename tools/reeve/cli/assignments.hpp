#pragma once

#include "tools/reeve/cli/client.hpp"
#include "tools/reeve/cli/terminal.hpp"

/// Values that are typed on the command line, as in `--input NAME=VALUE`.
namespace reeve::cli {

/// Reads the text as JSON, or else as YAML reads a number or a flag. Anything else stays text.
json::value typed_value(const std::string& text);

/// Splits at the first `=` that is outside quotes. `usage` says what the option takes.
attempt<std::pair<std::string, std::string>> split_assignment(const std::string& given,
                                                              std::string_view usage);

/// Adds each NAME=VALUE to `into`. A value is text, unless `declared` gives that input another
/// type. For a `file` it is a local path, and that is uploaded.
std::optional<failure> add_inputs(client& api, json::object& into,
                                  const std::vector<std::string>& given,
                                  const json::value& declared);

} // namespace reeve::cli
