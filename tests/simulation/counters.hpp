#pragma once

#include "runtime/records/run.hpp"
#include "tests/simulation/disk.hpp"

namespace reeve::simulation {

/// Checks that state changes once. A step that adds one, or appends, gives the value afterwards. So
/// a lost change shows as two steps with one count, and a doubled change as a count without a step.
class counters {
public:
  counters(stage& play, disk& shared) : play_(&play), disk_(&shared) {}

  /// Of a step that has succeeded. `repeats` is how often people have said `repeat_writes`.
  void see_step(const run_record& run, const std::string& address, const std::string& output,
                std::size_t repeats);
  /// Compares the stored values with the steps.
  void check_at_the_end() const;

private:
  stage* play_;
  disk* disk_;
  /// By the key of the state's row: which step gave each count.
  std::map<std::string, std::map<std::uint64_t, std::string>> givers_;
  std::map<std::string, std::size_t> times_taken_;
};

} // namespace reeve::simulation
