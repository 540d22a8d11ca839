#pragma once

#include "tools/cli/commands.hpp"

/// The commands that keep a store's data safe. An empty text in their options was not given.
namespace reeve::cli {

struct upkeep_options {
  std::string file;  ///< A backup; `-` is standard input.
  serve_flags where; ///< Those that say where the store and its files are.
};

exit_code take_backup(context& cli, const std::string& file);
exit_code restore_backup(context& cli, const upkeep_options& options);
exit_code verify_data(context& cli, const upkeep_options& options);
exit_code migrate_store(context& cli, const upkeep_options& options);

} // namespace reeve::cli
