#include "actors/scripts/task_log.hpp"

#include "actors/scripts/script_limits.hpp"

#include <fmt/core.h>

namespace reeve::scripts {

bool task_log::admits_line() {
  const bool has_room = lines_.size() < log_lines && bytes_ < log_bytes;
  left_out_ += has_room ? 0 : 1;
  return has_room;
}

void task_log::add(std::string line) {
  // Formatting a line can run code that logs others.
  if (!admits_line())
    return;
  if (line.size() > log_line_bytes) {
    constexpr std::string_view note = "… (the rest of this line was left out)";
    auto end = log_line_bytes - note.size();
    while ((static_cast<unsigned char>(line[end]) & 0xC0) == 0x80)
      --end;
    line = line.substr(0, end).append(note);
  }
  bytes_ += line.size();
  lines_.push_back(std::move(line));
}

std::vector<std::string> task_log::take() {
  if (left_out_ > 0)
    lines_.push_back(fmt::format("… {} more {} left out", left_out_,
                                 left_out_ == 1 ? "line was" : "lines were"));
  bytes_ = left_out_ = 0;
  return std::exchange(lines_, {});
}

} // namespace reeve::scripts
