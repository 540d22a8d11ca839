#include "runtime/base/json_repeats.hpp"
#include "runtime/base/number.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include <random>

namespace reeve {
namespace {

using table = std::initializer_list<std::pair<std::string, std::string>>;

std::string random_digits(std::mt19937& random, std::size_t most) {
  std::string digits(1 + random() % most, '0');
  for (auto& digit : digits)
    digit = random() % 3 == 0 ? '0' : static_cast<char>('0' + random() % 10);
  return digits;
}

std::string random_number(std::mt19937& random) {
  const std::size_t most = random() % 2 == 0 ? 4 : 24;
  std::string text = random() % 3 == 0 ? "-" : "";
  text += random() % 3 == 0 ? "0" : std::to_string(1 + random() % 9) + random_digits(random, most);
  if (random() % 2 == 0)
    text += "." + random_digits(random, most);
  if (random() % 5 == 0)
    text += std::array{"e", "E", "e+", "e-"}.at(random() % 4) + random_digits(random, 4);
  return text;
}

std::string total_of(std::string_view list) {
  const auto total = add_numbers(parse_json(list)->get_array());
  return total ? to_json(*total) : "none";
}

TEST_CASE("Every number prints as it was written", "[number]") {
  std::mt19937 random{7};
  for (int round = 0; round < 3'000; ++round) {
    const auto first = random_number(random);
    const auto text = fmt::format(R"({{"a1.50":{},"b":"-0,\\","c\"2.0":[true,{},"\\\"3e1",{}]}})",
                                  first, random_number(random), random_number(random));
    const auto parsed = parse_json(text);
    INFO(text);
    REQUIRE(parsed);
    REQUIRE(to_json(*parsed) == text);
    REQUIRE(to_json(*parse_json(first)) == first);
    REQUIRE(is_number(parsed->at("a1.50")));
    REQUIRE(same_json(*parse_json(display_number(parsed->at("a1.50"))), parsed->at("a1.50")));
  }
}

TEST_CASE("An ordinary fraction stays a double", "[number]") {
  for (const char* text : {"0.1", "-1250.75", "0.30000000000000004", "1e+300"})
    CHECK(parse_json(text)->is_double());
}

TEST_CASE("Fractions are ordered by every digit", "[number]") {
  const auto rising = *parse_json("[-1e400,-100.00000000000000000001,-100.0,-1e-400,-0.0,1e-400,"
                                  "0.1,0.10000000000000000001,99.99999999999999999999,1E2,"
                                  "100.00000000000000000001,1e400,1e99999999999999999999]");
  const auto& list = rising.get_array();
  for (std::size_t left = 0; left < list.size(); ++left)
    for (std::size_t right = 0; right < list.size(); ++right)
      REQUIRE((compare_numbers(list[left], list[right]) == (left <=> right)));
  CHECK(same_json(*parse_json("[19.90,0,1000]"), *parse_json("[19.9,-0.00,1e3]")));
}

TEST_CASE("Within text a whole number has no fraction", "[number]") {
  for (const auto& [written, shown] : table{{"2.0", "2"},
                                            {"100.00", "100"},
                                            {"0.0", "0"},
                                            {"19.90", "19.90"},
                                            {"1.5E3", "1500"},
                                            {"1e400", "1e400"},
                                            {"1.234567890123456789", "1.234567890123456789"}})
    CHECK(to_display(*parse_json(written)) == shown);
  CHECK(to_integer(*parse_json("3.0")) == 3);
  CHECK_FALSE(to_integer(*parse_json("3.0000000000000000001")));
}

TEST_CASE("Shortening a number never changes its amount", "[number]") {
  auto value = *parse_json(R"({"a":[19.90,2.0,1e5,1.234567890123456789,100000000000000000000]})");
  shorten_numbers(value);
  CHECK(to_json(value) == R"({"a":[19.9,2,100000,1.234567890123456789,100000000000000000000]})");
}

TEST_CASE("Only plain decimal text is a number", "[number]") {
  for (const auto& [text, number] :
       table{{"5000.00", "5000.00"}, {" +007\n", "7"}, {"-0.50", "-0.50"}, {"000", "0"}})
    CHECK(to_json(plain_decimal(text).value_or(nullptr)) == number);
  for (const char* text : {"", "-", ".5", "5.", "1,000", "1e3", "$5", "5 5", "--5", "1.2.3", "٥"})
    CHECK_FALSE(plain_decimal(text));
}

TEST_CASE("Sums are exact", "[number]") {
  for (const auto& [list, total] :
       table{{"[1250.75,-1250.70]", "0.05"},
             {"[]", "0"},
             {"[0.5,-0.50]", "0"},
             {"[99.5,0.5]", "100"},
             {"[0.001,-1e3]", "-999.999"},
             {"[1e20,1e-20]", "100000000000000000000.00000000000000000001"},
             {"[1,1e999999999]", "none"}})
    CHECK(total_of(list) == total);
  std::mt19937 random{3};
  for (int round = 0; round < 300; ++round) {
    const auto dollars = [](std::int64_t cents) {
      return fmt::format("{}{}.{:02}", cents < 0 ? "-" : "", std::abs(cents) / 100,
                         std::abs(cents) % 100);
    };
    std::int64_t cents = 0;
    std::string list = "[0";
    for (auto count = random() % 20; count > 0; --count) {
      const auto term = static_cast<std::int64_t>(random()) - (std::int64_t{1} << 31);
      cents += term;
      list += "," + dollars(term);
    }
    REQUIRE(same_json(*parse_json(total_of(list + "]")), *parse_json(dollars(cents))));
  }
}

TEST_CASE("A repeated key can be read with all its values", "[json]") {
  CHECK(to_json(*parse_json_with_repeats(R"({"a":[1],"b":{"c":1.0,"c":2},"a":2,"a":3})")) ==
        R"({"a":[[1],2,3],"b":{"c":[1.0,2]}})");
}

} // namespace
} // namespace reeve
