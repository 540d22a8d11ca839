#pragma once

#include "actors/sandbox/network_rules.hpp"
#include "runtime/base/headers.hpp"

#include <filesystem>

namespace reeve {

struct shared_path {
  std::filesystem::path outside;
  std::string inside;
  bool is_writable = false;
};

/// One script in one set of namespaces. A request takes several such sandboxs when git is involved.
struct sandbox_plan {
  std::string script;
  header_list environment; ///< Added to the defaults. The last of a name wins.
  std::string input;
  std::vector<shared_path> paths; ///< The script starts in the first.
  std::optional<network_rules> network;
  int input_file = -1; ///< A descriptor that takes the place of `input`.
  bool output_may_be_file = false;
};

inline constexpr const char* sandbox_home = "/home/sandbox";

} // namespace reeve
