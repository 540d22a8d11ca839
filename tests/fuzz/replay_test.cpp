// Gives the seeds, and every input that once broke a parser, to the fuzz targets.

#include "tests/fuzz/targets.hpp"

#include <catch2/catch.hpp>

#include <fstream>

namespace {

/// Reads the escapes that the seeds use: `\n`, `\r`, `\\` and `\xHH`.
std::vector<std::uint8_t> unescape(const std::string& line) {
  std::vector<std::uint8_t> bytes;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] != '\\') {
      bytes.push_back(line[at]);
    } else if (const char character = line.at(++at); character == 'x') {
      bytes.push_back(std::stoi(line.substr(at + 1, 2), nullptr, 16));
      at += 2;
    } else {
      bytes.push_back(std::string_view{"\n\r\\"}.at(std::string_view{"nr\\"}.find(character)));
    }
  }
  return bytes;
}

void replay(const std::string& name, int (*target)(const std::uint8_t*, std::size_t)) {
  std::ifstream seeds{REEVE_SOURCE_DIR "/tests/fuzz/seeds/" + name + ".txt"};
  int replayed = 0;
  for (std::string line; std::getline(seeds, line);) {
    if (line.starts_with('#'))
      continue;
    INFO(name << ": " << line);
    const auto input = unescape(line);
    CHECK_NOTHROW(target(input.data(), input.size()));
    ++replayed;
  }
  CHECK(replayed > 0);
}

} // namespace

TEST_CASE("the parsers keep their properties on the fuzzers' seeds", "[fuzz]") {
  replay("bodies", fuzz_bodies);
  replay("cron", fuzz_cron);
  replay("documents", fuzz_documents);
  replay("event_streams", fuzz_event_streams);
  replay("filters", fuzz_filters);
  replay("stored_values", fuzz_stored_values);
  replay("templates", fuzz_templates);
}
