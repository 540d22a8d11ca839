#include "storage/log_file.hpp"

#include <catch2/catch.hpp>
#include <rocksdb/db.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

using namespace reeve;

namespace {

constexpr std::size_t block_bytes = 32'768;

/// A log as RocksDB writes it, and where each of its writes ends.
struct written_log {
  std::string bytes;
  std::vector<std::size_t> ends;

  explicit written_log(const std::vector<std::string>& values) {
    std::string folder = std::filesystem::temp_directory_path() / "reeve-log-XXXXXX";
    REQUIRE(::mkdtemp(folder.data()) != nullptr);
    rocksdb::Options options;
    options.create_if_missing = true;
    rocksdb::DB* opened = nullptr;
    REQUIRE(rocksdb::DB::Open(options, folder, &opened).ok());
    std::unique_ptr<rocksdb::DB> db{opened};
    std::filesystem::path file;
    for (const auto& entry : std::filesystem::directory_iterator{folder})
      if (entry.path().extension() == ".log")
        file = entry.path();
    for (const auto& value : values) {
      REQUIRE(db->Put({}, "key", value).ok());
      ends.push_back(file_size(file));
    }
    bytes = (std::ostringstream{} << std::ifstream{file}.rdbuf()).str();
    db.reset();
    std::filesystem::remove_all(folder);
  }
};

bool is_damaged(std::string_view bytes) {
  return read_log_file(bytes).damaged_at.has_value();
}

std::string flipped(std::string bytes, std::size_t bit) {
  bytes[bit / 8] = static_cast<char>(bytes[bit / 8] ^ (1 << (bit % 8)));
  return bytes;
}

} // namespace

TEST_CASE("every flipped bit of a log is damage, and no cut is", "[log]") {
  const written_log log{{"one", std::string(90, 'x'), "ends in zeros" + std::string(600, '\0')}};
  for (std::size_t size = 0; size <= log.bytes.size(); ++size)
    REQUIRE_FALSE(is_damaged(log.bytes.substr(0, size)));
  for (std::size_t bit = 0; bit < 8 * log.bytes.size(); ++bit)
    REQUIRE(is_damaged(flipped(log.bytes, bit)));
}

TEST_CASE("damage to a write of several blocks is found where that write begins", "[log]") {
  const written_log log{{"one", std::string(2 * block_bytes, 'x'), "three"}};
  for (const auto header : {log.ends[0], block_bytes, 2 * block_bytes}) {
    for (std::size_t bit = 0; bit < 64; bit += 3)
      REQUIRE(read_log_file(flipped(log.bytes, 8 * header + bit)).damaged_at == log.ends[0]);
    for (std::size_t kept = 0; kept < 9; ++kept)
      REQUIRE_FALSE(is_damaged(log.bytes.substr(0, header + kept)));
  }
}

TEST_CASE("a sector of zeros is damage in any write but the last", "[log]") {
  const written_log log{{"one", std::string(2 * block_bytes, 'x'), "three"}};
  for (const std::size_t sector : {1, 63, 64, 65, 127}) {
    auto bytes = log.bytes;
    bytes.replace(512 * sector, 512, 512, '\0');
    CHECK(is_damaged(bytes));
    CHECK_FALSE(is_damaged(bytes.substr(0, log.ends[1])));
  }
}

TEST_CASE("noise over a header is damage", "[log]") {
  const written_log log{{"one", "two", "three"}};
  std::mt19937 random{1};
  for (int round = 0; round < 2000; ++round) {
    auto bytes = log.bytes;
    std::generate_n(&bytes[log.ends[0]], 6 + round % 2,
                    [&] { return static_cast<char>(random()); });
    REQUIRE(is_damaged(bytes));
  }
}

TEST_CASE("a write that quotes a log may be cut short too", "[log]") {
  const written_log quoted{{"one", "two"}};
  const written_log log{{"first", quoted.bytes + "and more"}};
  CHECK_FALSE(is_damaged(log.bytes.substr(0, log.bytes.size() - 2)));
}
