#define CATCH_CONFIG_RUNNER
#include "tests/support/launcher.hpp"

#include <catch2/catch.hpp>

reeve::launcher& reeve::testing::shared_launcher() {
  static const auto started = launcher::start();
  return **started;
}

int main(int count, char** arguments) {
  reeve::testing::shared_launcher();
  return Catch::Session{}.run(count, arguments);
}
