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
  INFO("frozen: " << name << ' ' << to_hex(bytes));
  CHECK(to_hex(bytes) == lines[name]);
}

} // namespace reeve::frozen
