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
  static const auto lines = read_frozen();
  CAPTURE(name);
  CHECK(to_hex(read_again(bytes)) == to_hex(bytes));
  if (name.ends_with("added_in_2") || !lines.contains(name))
    return check_bytes(name, bytes);
  const auto released = bytes_of(name);
  CHECK(to_hex(read_again(released)) == to_hex(bytes));
  if (released != bytes)
    check_bytes(name + ".2", bytes);
}

} // namespace reeve::frozen
