#include "runtime/base/digest.hpp"
#include "runtime/records/sealed_output.hpp"
#include "runtime/rows/codec.hpp"
#include "runtime/rows/large_members.hpp"
#include "runtime/rows/large_text.hpp"
#include "runtime/rows/named_blobs.hpp"
#include "tests/runtime/rows/frozen.hpp"
#include "tests/support/memory_rows.hpp"

#include <catch2/catch.hpp>

#include <random>
#include <set>

using namespace reeve;

namespace {

/// Its strings hold brackets, quotes and backslashes, which must not count as structure.
// NOLINTNEXTLINE(misc-no-recursion): as deep as it is told.
std::string random_json_text(std::mt19937& random, int depth) {
  constexpr std::array parts{"a", "bcd", "\\\"", "\\\\", "{", "]", " ", ","};
  const auto kind = random() % (depth > 0 ? 5 : 2);
  if (kind == 0)
    return std::to_string(random());
  std::string text = kind == 1 ? "\"" : kind == 2 ? "{" : "[";
  for (auto left = random() % (kind == 1 ? 60 : 6); left > 0; --left) {
    if (kind == 1)
      text += parts.at(random() % parts.size());
    else
      text +=
          (kind == 2 ? "\"k\":" : "") + random_json_text(random, depth - 1) + (left > 1 ? "," : "");
  }
  return text + (kind == 1 ? "\"" : kind == 2 ? "}" : "]");
}

large_text cut_and_store(const large_text& text, std::size_t least, test::memory_rows& rows) {
  new_blobs made;
  auto cut = text.cut_into_blobs(least, made);
  for (const auto& [name, content] : made) {
    REQUIRE(name == blob_id{sha256(content.bytes), content.bytes.size()});
    rows.blobs.emplace(name, content.bytes);
  }
  return cut;
}

} // namespace

TEST_CASE("a text that is cut into blobs reads back the same", "[large_text]") {
  for (unsigned seed = 1; seed <= 500; ++seed) {
    CAPTURE(seed);
    std::mt19937 random{seed};
    auto text = random_json_text(random, 4);
    // Half of them only look like JSON, or are no text at all.
    for (auto left = seed % 2 * (1 + random() % 4); left > 0; --left)
      text[random() % 4 == 0 ? 0 : random() % text.size()] = static_cast<char>(random());
    const std::size_t least = 8 + random() % 100;
    test::memory_rows rows;
    const auto cut = cut_and_store(text, least, rows);

    REQUIRE(cut.has_blobs() == (text.size() >= least));
    REQUIRE(cut.size() == text.size());
    REQUIRE(cut.read(rows) == text);
    const auto most = random() % (text.size() + 1);
    REQUIRE(cut.read_start(rows, most) == text.substr(0, most));
    REQUIRE(large_text::join(std::array<large_text, 3>{cut, ",", cut}).read(rows) ==
            text + "," + text);
    std::size_t outside = text.size();
    for (const auto member : large_members(text, least))
      outside -= member.size();
    REQUIRE(outside < least);

    const auto stored = encode(cut);
    REQUIRE(decode<large_text>(stored) == cut);
    std::unordered_set<std::string_view> digests{"of no blob"};
    for (const auto& [name, bytes] : rows.blobs)
      digests.insert(name.digest);
    erase_named(stored, digests);
    REQUIRE(digests.size() == 1);
    REQUIRE(may_name_blobs(stored) == cut.has_blobs());
  }
}

TEST_CASE("a value is the same blobs however it is wrapped", "[large_text]") {
  constexpr std::size_t least = 64;
  for (unsigned seed = 1; seed <= 500; ++seed) {
    CAPTURE(seed);
    std::mt19937 random{seed};
    const auto value = random_json_text(random, 4);
    const auto alone = large_members(value, least);
    std::size_t outside = value.size();
    for (const auto member : alone)
      outside -= member.size();
    // What lies round the blobs becomes part of one once it is as long as one.
    const auto wrapped = R"({"b":[1,)" + value + "]}";
    if (outside + wrapped.size() - value.size() < least)
      REQUIRE(large_members(wrapped, least) == alone);
    else
      REQUIRE(large_members(wrapped, least).size() == 1);
  }
}

TEST_CASE("a sealed list opens from its blobs", "[large_text]") {
  const vault sealer{std::string(32, 'k')};
  const auto secret = '"' + std::string(100, 's') + '"';
  test::memory_rows rows;
  const auto inner = list_of_sealed(std::array<large_text, 1>{sealer.seal("2")});
  const auto list = list_of_sealed(
      std::array<large_text, 3>{"1", cut_and_store(sealer.seal(secret), 64, rows), inner});
  CHECK(open_output(cut_and_store(list, 16, rows).read(rows), sealer) == "[1," + secret + ",[2]]");
}

TEST_CASE("a text in pieces, and a sealed list, keep their bytes", "[large_text]") {
  const large_text text{std::vector<text_piece>{{"[", {std::string(32, 'd'), 300}}, {"]"}}};
  frozen::check_bytes("large_text.added_in_2", encode(text));
  CHECK(decode<large_text>(frozen::bytes_of("large_text.added_in_2")) == text);
  CHECK(encode(large_text{"small"}) == encode(std::string{"small"}));
  frozen::check_bytes("sealed_list.added_in_2",
                      std::string{list_of_sealed(std::array<large_text, 2>{"1", "\x01s"}).head()});
}
