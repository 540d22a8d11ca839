#pragma once

#include "tests/simulation/disk.hpp"

namespace reeve::simulation {

struct script {
  std::uint64_t seed = 0;
  /// If set, this is the only crash, and all before it goes as it would without.
  std::optional<planned_crash> crash;
  defect flaw = defect::none;
  bool is_traced = false;
};

struct outcome {
  std::optional<std::string> broken;
  std::uint64_t commits = 0;
  duration elapsed{};
  std::uint64_t fingerprint = 0;
};

/// Some minutes of work under faults, and then as long as it takes for all of it to finish.
outcome play(const script& wanted, tally& seen);

} // namespace reeve::simulation
