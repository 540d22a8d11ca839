#define CATCH_CONFIG_RUNNER
#include "actors/scripts/worker.hpp"
#include "tests/actors/scripts/probed_worker.hpp"
#include "tests/support/launcher.hpp"

#include <catch2/catch.hpp>

reeve::launcher& reeve::testing::shared_launcher() {
  static const auto started = launcher::start();
  return **started;
}

int main(int count, char** arguments) {
  reeve::be_script_worker_if_asked(count, arguments);
  reeve::testing::be_probed_worker_if_asked(count, arguments);
  reeve::testing::shared_launcher();
  if (count == 2 && std::string_view{arguments[1]} == "--be-a-server")
    reeve::testing::be_an_interrupted_server();
  return Catch::Session{}.run(count, arguments);
}
