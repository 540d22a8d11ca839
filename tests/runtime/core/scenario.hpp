#pragma once

#include "tests/runtime/core/world.hpp"

#include <catch2/catch.hpp>

namespace reeve::test {

/// A fixture that plays its test twice: with rows in memory, and with every read a slow one.
struct scenario : world {
  scenario() : world{GENERATE(reads::warm, reads::cold)} {}

  /// The paths of the calls that left, after `http://127.0.0.1:9`.
  [[nodiscard]] texts paths() const {
    texts found;
    for (const auto& sent : calls)
      found.push_back(sent.http().url.substr(sent.http().url.find(":9/") + 2));
    return found;
  }
};

} // namespace reeve::test
