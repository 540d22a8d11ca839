#pragma once

#include <string>
#include <vector>

namespace reeve::scripts {

/// What one task has written to `console`, within the limits.
class task_log {
public:
  /// If not, it counts a line as left out, which saves formatting it.
  bool admits_line();
  void add(std::string line);
  /// Empties the log. A last line says how much was left out.
  std::vector<std::string> take();

private:
  std::vector<std::string> lines_;
  std::size_t bytes_ = 0;
  std::size_t left_out_ = 0;
};

} // namespace reeve::scripts
