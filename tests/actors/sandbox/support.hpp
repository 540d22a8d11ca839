#pragma once

#include "actors/processes/process_table.hpp"
#include "actors/sandbox/sandbox_executor.hpp"
#include "actors/sandbox/shared_folder.hpp"
#include "tests/support/launcher.hpp"
#include "tests/support/permit.hpp"

#include <catch2/catch.hpp>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <future>
#include <thread>

namespace reeve::testing {

namespace fs = std::filesystem;

struct scratch_folder {
  scratch_folder() {
    auto pattern = (fs::temp_directory_path() / "reeve-sandbox-XXXXXX").string();
    REQUIRE(mkdtemp(pattern.data()) != nullptr);
    path = pattern;
  }
  scratch_folder(const scratch_folder&) = delete;
  ~scratch_folder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  fs::path path;
};

inline void write_file(const fs::path& path, std::string_view content) {
  fs::create_directories(path.parent_path());
  std::ofstream{path} << content;
}

inline bool eventually(const std::function<bool()>& holds) {
  for (int tries = 0; tries < 3000 && !holds(); ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds{10});
  return holds();
}

/// A command that sleeps, and that no other process of the machine looks like.
struct sleeper {
  [[nodiscard]] std::string command() const { return "sleep " + seconds; }
  [[nodiscard]] std::ptrdiff_t count() const {
    return std::ranges::count_if(list_processes("/proc"), [&](int pid) {
      return read_proc_file("/proc/" + std::to_string(pid) + "/cmdline") ==
             std::string{"sleep"} + '\0' + seconds + '\0';
    });
  }

  std::string seconds = "600." + std::to_string(getpid());
};

/// A sandbox executor with real bubblewrap. `options` may be changed until the first command.
struct sandbox_fixture {
  static constexpr std::chrono::seconds patience{60};

  static sandbox_request command(std::string script, std::string directory = "run") {
    return {.directory = std::move(directory), .library = "team", .command = std::move(script)};
  }

  std::shared_future<call_outcome> start(const sandbox_request& request,
                                         duration timeout = patience) {
    if (!sandbox)
      sandbox = make_sandbox_executor(shared_launcher(), options);
    auto done = std::make_shared<std::promise<call_outcome>>();
    sandbox->execute(request.directory, permit_for(request, timeout),
                     {[done](call_outcome outcome) { done->set_value(std::move(outcome)); }});
    return done->get_future();
  }

  static command_result result_of(const std::shared_future<call_outcome>& started) {
    const auto& outcome = started.get();
    if (const auto* failure = std::get_if<call_failure>(&outcome))
      FAIL(failure->message);
    return std::get<command_result>(outcome);
  }

  static call_failure failure_of(const std::shared_future<call_outcome>& started) {
    const auto& outcome = started.get();
    REQUIRE(std::holds_alternative<call_failure>(outcome));
    return std::get<call_failure>(outcome);
  }

  command_result run(const sandbox_request& request) { return result_of(start(request)); }
  command_result run(const std::string& script) { return run(command(script)); }

  /// The output of a command that must succeed.
  template <class Command>
  std::string output(const Command& wanted) {
    const auto ran = run(wanted);
    INFO(ran.errors << ran.stopped_by);
    REQUIRE(ran.exit_code == 0);
    return ran.output;
  }

  scratch_folder scratch;
  sandbox_options options{.folder = scratch.path / "data" / "files"};
  shared_folder files = shared_folder::library(options.folder, "team");
  std::unique_ptr<executor> sandbox;
};

} // namespace reeve::testing
