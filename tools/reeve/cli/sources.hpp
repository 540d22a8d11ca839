#pragma once

#include "runtime/definition/document.hpp"
#include "tools/reeve/cli/terminal.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace reeve::cli {

/// A document that passed the checks that need no server.
struct source {
  std::string file;
  document content;
  std::string kind; ///< `secret`, `variable`, `model`, `connector`, `subscription` or `automation`.
  std::string name;
  diagnostics warnings;
};

struct file_fault {
  std::string file;
  diagnostic found;
};

struct source_set {
  std::vector<source> sources; ///< In that order of kinds.
  std::vector<file_fault> faults;
};

/// Reads and checks every document in these files and folders. Fails if it cannot read one, or
/// finds no document at all.
attempt<source_set> load_sources(const std::vector<std::string>& places);

/// The one object in a YAML or JSON file. Without a file it is empty.
attempt<json::value> read_settings_file(const std::string& file);

/// `file:line: path: message`, without the parts that are unknown.
std::string describe_diagnostic(std::string_view file, const diagnostic& found);

} // namespace reeve::cli
