#include "tests/runtime/rows/frozen.hpp"

#include "runtime/base/digest.hpp"

#include <catch2/catch.hpp>

#include <fstream>

namespace reeve::frozen {

std::map<std::string, std::string> read_frozen() {
  std::ifstream file{REEVE_SOURCE_DIR "/tests/runtime/rows/stored_format.txt"};
  std::map<std::string, std::string> lines;
  for (std::string name, hex; file >> name >> hex;)
    lines[name] = hex;
  return lines;
}

std::string bytes_of(const std::string& name) {
  const auto hex = read_frozen().at(name);
  std::string bytes;
  for (std::size_t at = 0; at < hex.size(); at += 2)
    bytes += static_cast<char>(std::stoi(hex.substr(at, 2), nullptr, 16));
  return bytes;
}

void check_bytes(const std::string& name, const std::string& bytes) {
  static auto lines = read_frozen();
  // Catch2 would break the line.
  if (to_hex(bytes) != lines[name])
    fmt::print(stderr, "frozen: {} {}\n", name, to_hex(bytes));
  CAPTURE(name);
  CHECK(to_hex(bytes) == lines[name]);
}

void check_forms(const std::string& name, const std::string& bytes,
                 const std::function<std::string(const std::string&)>& read_again) {
  constexpr int format = 3;
  static const auto lines = read_frozen();
  CAPTURE(name);
  CHECK(to_hex(read_again(bytes)) == to_hex(bytes));
  std::string last_released;
  for (int earlier = 1; earlier < format; ++earlier) {
    const auto line = earlier == 1 ? name : fmt::format("{}.{}", name, earlier);
    if (!lines.contains(line) || name.ends_with(fmt::format(".added_in_{}", format)))
      continue;
    last_released = bytes_of(line);
    CHECK(to_hex(read_again(last_released)) == to_hex(bytes));
  }
  if (last_released != bytes)
    check_bytes(last_released.empty() ? name : fmt::format("{}.{}", name, format), bytes);
}

} // namespace reeve::frozen
