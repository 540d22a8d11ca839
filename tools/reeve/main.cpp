#include "actors/scripts/worker.hpp"
#include "tools/reeve/cli/syntax.hpp"

#include <cstdio>
#include <exception>

int main(int argc, char** argv) {
  reeve::be_script_worker_if_asked(argc, argv);
  using namespace reeve::cli;
  try {
    command_line line;
    for (const auto add :
         {add_server_commands, add_definition_commands, add_run_commands, add_approval_commands,
          add_watcher_commands, add_thread_commands, add_resource_commands, add_trigger_commands,
          add_library_commands, add_people_commands, add_workspace_commands, add_operating_commands,
          add_shell_commands})
      add(line);
    return static_cast<int>(line.run({argv + 1, argv + argc}));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "reeve: %s\n", error.what());
    return static_cast<int>(exit_code::failed);
  }
}
