#include "runtime/base/digest.hpp"
#include "runtime/base/headers.hpp"
#include "runtime/base/json.hpp"
#include "runtime/base/money.hpp"
#include "runtime/base/text.hpp"
#include "runtime/base/time.hpp"
#include "runtime/base/vault.hpp"

#include <catch2/catch.hpp>

#include <array>
#include <random>

namespace reeve {
namespace {

using namespace std::chrono_literals;
using Catch::Contains;
using table = std::initializer_list<std::pair<std::string, std::string>>;

/// The formatted value, or the fault's message after "fault: ".
template <class T, class Format>
std::string shown(const result<T>& outcome, Format format) {
  return outcome ? format(*outcome) : "fault: " + outcome.error().message;
}

std::string reprint(std::string_view text) {
  return shown(parse_json(text), to_json);
}

std::string random_bytes(std::mt19937& random, std::size_t size) {
  std::string bytes(size, '\0');
  for (auto& byte : bytes)
    byte = static_cast<char>(random());
  return bytes;
}

TEST_CASE("JSON from real senders is read and printed faithfully", "[json]") {
  for (const auto& [text, printed] : table{
           {R"( {"b": [1, true, null], "a": {}} )", R"({"b":[1,true,null],"a":{}})"},
           {"\xEF\xBB\xBF{\"a\":1}", R"({"a":1})"},
           {R"({"a":1,"a":{"b":2}})", R"({"a":{"b":2}})"},
           {"7", "7"},
           {"null", "null"},
           {R"("\u0000\n\"\\é")", R"("\u0000\n\"\\é")"},
           {"[2.50,1e5,0.0001,1e-9,1e300,-0.1]", "[2.50,1e5,0.0001,1e-9,1e300,-0.1]"},
           {"[18446744073709551615,-9223372036854775808]",
            "[18446744073709551615,-9223372036854775808]"},
           {"-9223372036854775809", "-9223372036854775809"},
           {"28446744073709551616", "28446744073709551616"},
           {R"({"a":99999999999999999999,"a":"1\"2","b":[1.5,123456789012345678901234567890,3]})",
            R"({"a":"1\"2","b":[1.5,123456789012345678901234567890,3]})"},
           {"0.1234567890123456789012345", "0.1234567890123456789012345"},
           {R"("\ud83d")", "\"\uFFFD\""},
           {R"("\ude00")", "\"\uFFFD\""},
           {R"("\ud83d\u0041")", "\"\uFFFDA\""},
           {R"(["\ud83d\ud83d\ude00","\\ud83d"])", "[\"\uFFFD😀\",\"\\\\ud83d\"]"},
       })
    CHECK(reprint(text) == printed);
}

TEST_CASE("Broken JSON is refused with its cause", "[json]") {
  for (const auto& [text, cause] : table{
           {" ", "empty"},
           {R"({"a": [1,)", "ends too early"},
           {R"("\)", "ends too early"},
           {"{\n  'a': 1}", "line 2, column 3"},
           {"[1,]", "line 1, column 4"},
           {"{} {}", "more follows"},
           {"\"\xE9\"", "not UTF-8"},
           {"[1e999,1e]", "invalid JSON"},
           {"[000000000000000000000001]", "invalid JSON"},
           {std::string(129, '[') + std::string(129, ']'), "limit of 128"},
           {std::string(100'000, '[') + std::string(100'000, ']'), "limit of 128"},
       })
    CHECK_THAT(reprint(text), Contains("fault: ") && Contains(cause));
  CHECK(parse_json(std::string(128, '[') + "1" + std::string(128, ']')));
  CHECK(parse_json(std::string(140, '[') + std::string(140, ']'), 140));
}

TEST_CASE("Any bytes can be quoted, and read back as valid text", "[json]") {
  std::mt19937 random{1};
  for (int round = 0; round < 2'000; ++round) {
    const auto bytes = std::string(random() % 20, 'a') + random_bytes(random, random() % 6) +
                       std::string(random() % 20, 'z');
    std::string quoted;
    append_quoted(quoted, bytes);
    const auto parsed = parse_json(quoted);
    REQUIRE(parsed);
    REQUIRE(is_text(*parsed));
    REQUIRE(to_display(*parsed) == to_valid_utf8(bytes));
  }
}

TEST_CASE("Numbers are ordered exactly in every representation", "[json]") {
  const auto rising = *parse_json("[-1e30,-100000000000000000001,-1e20,-9223372036854775808,-0.5,0,"
                                  "9007199254740992.0,9007199254740993,18446744073709551615,"
                                  "18446744073709551616,1e20,100000000000000000001,1e300]");
  const auto& list = rising.get_array();
  for (std::size_t left = 0; left < list.size(); ++left)
    for (std::size_t right = 0; right < list.size(); ++right)
      REQUIRE((compare_numbers(list[left], list[right]) == (left <=> right)));
  CHECK(same_json(*parse_json(R"({"a":1,"b":[1e20]})"),
                  *parse_json(R"({"b":[100000000000000000000],"a":1.0})")));
  CHECK_FALSE(same_json(*parse_json("1"), *parse_json(R"("1")")));
  CHECK(describe_type(*parse_json("99999999999999999999")) == "a number");
}

TEST_CASE("Members are read by type, and JSON is indented for people", "[json]") {
  const auto value = *parse_json(R"({"t":"x","n":[3,{}],"i":4,"big":99999999999999999999})");
  CHECK(text_member(value, "t") == "x");
  CHECK(text_member(value, "big").empty());
  CHECK(integer_member(value, "i") == 4);
  CHECK_FALSE(integer_member(value, "t"));
  CHECK(to_pretty_json(*parse_json(R"({"n":[3,{}],"t":"x"})")) ==
        "{\n  \"n\": [\n    3,\n    {}\n  ],\n  \"t\": \"x\"\n}");
}

TEST_CASE("Times are read with any offset and written in UTC", "[time]") {
  for (const auto& [text, expected] : table{
           {"2027-01-04T09:00:00Z", "2027-01-04T09:00:00Z"},
           {"2027-01-04t10:30:00.25+01:30", "2027-01-04T09:00:00.250Z"},
           {"2027-01-04 09:00:00.123456789z", "2027-01-04T09:00:00.123Z"},
           {"2027-01-04T09:00-0500", "2027-01-04T14:00:00Z"},
           {"2028-02-29", "2028-02-29T00:00:00Z"},
           {"1969-12-31T23:59:59.5Z", "1969-12-31T23:59:59.500Z"},
           {"2027-01-04T09:00:00", "has no offset"},
           {"2027-02-29", "is not a time"},
           {"999999999-01-01", "is not a time"},
           {"", "is not a time"},
       })
    CHECK_THAT(shown(parse_time(text), format_time), Contains(expected));
  CHECK(format_time(never) == "9999-12-31T23:59:59.999Z");
}

TEST_CASE("Durations are read, and written in their shortest spelling", "[time]") {
  for (const auto& [text, expected] : table{{"250ms", "250ms"},
                                            {"90s", "90s"},
                                            {"1h 30m", "90m"},
                                            {"1.5h", "90m"},
                                            {"1d1s", "1d1s"},
                                            {"7d", "7d"},
                                            {"14d", "2w"},
                                            {"0s", "0s"}})
    CHECK(shown(parse_duration(text), format_duration) == expected);
  for (const auto& [text, cause] : table{{"30", "needs a unit"},
                                         {"-1s", "negative"},
                                         {"1M", "not a duration"},
                                         {"1h30", "not a duration"},
                                         {"", "not a duration"},
                                         {"99999999999999999999d", "100 years"}})
    CHECK_THAT(shown(parse_duration(text), format_duration), Contains(cause));
  CHECK(*parse_duration("1h30m") == 90min);
}

TEST_CASE("Money keeps every billionth", "[money]") {
  std::mt19937_64 random{2};
  for (int round = 0; round < 2'000; ++round) {
    const auto amount = static_cast<money>(random() % (1'000'000 * one_dollar)) >> (random() % 50);
    REQUIRE(to_json(money_to_json(amount)) == format_dollars(amount));
    REQUIRE(*money_from_json(*parse_json(format_dollars(amount))) == amount);
  }
  CHECK(format_dollars(5'400'000) == "0.0054");
  CHECK(format_dollars(-10 * one_dollar) == "-10");
  for (const char* text : {"-1", "1000001", "\"5\"", "99999999999999999999999"})
    CHECK_FALSE(money_from_json(*parse_json(text)));
}

TEST_CASE("Text is cut, mended and escaped by characters", "[text]") {
  CHECK(shorten("größe", 5) == "größe");
  CHECK(shorten("größe", 4) == "grö…");
  CHECK(to_valid_utf8("a\xFF\xC3z\xC3\xA9") == "a\uFFFD\uFFFDzé");
  CHECK(percent_encode("a b/é~") == "a%20b%2F%C3%A9~");
  CHECK(percent_encode("a/b?", true) == "a/b%3F");
  CHECK(trim(" \r\n").empty());
  CHECK(split("a,,b", ',').size() == 3);
  constexpr std::array<std::string_view, 3> keys{"url", "timeout", "stimulus"};
  CHECK(closest_word("ulr", keys).value_or("") == "url");
  CHECK(closest_word("Stimlus", keys).value_or("") == "stimulus");
  CHECK_FALSE(closest_word("banana", keys));
}

TEST_CASE("Credentials are told from ordinary headers and fields", "[headers]") {
  for (const char* name : {"Authorization", "set-cookie", "X-Hub-Signature-256", "x-gitlab-token",
                           "clientSecret", "API_KEY", "x-functions-key", "x-shopify-hmac-sha256"})
    CHECK(looks_secret(name));
  for (const char* name : {"author", "max_tokens", "idempotency-key", "x-event-key", "key",
                           "secretary", "x-github-event"})
    CHECK_FALSE(looks_secret(name));
  const header_list headers{{"a", "1"}, {"b", "2"}, {"b", "3"}};
  CHECK(find_header(headers, "B").value_or("") == "2");
}

TEST_CASE("Digests agree with the published test vectors", "[digest]") {
  CHECK(to_hex(sha256("abc")) ==
        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  CHECK(to_hex(hmac_sha256("Jefe", "what do ya want for nothing?")) ==
        "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");
  // An empty key must not fall back on the key before it.
  CHECK(to_hex(hmac_sha256({}, {})) ==
        "b613679a0814d9ec772f95d778c35fc5ff1697c493715653c6c712144292c5ad");
  CHECK(equals_in_constant_time("ab", "ab"));
  CHECK_FALSE(equals_in_constant_time("ab", "ac"));
  CHECK_FALSE(equals_in_constant_time("ab", "abc"));
}

TEST_CASE("Base32 and base64 read back what they wrote, and nothing else", "[digest]") {
  std::mt19937 random{3};
  for (std::size_t size = 0; size < 200; ++size) {
    const auto left = random_bytes(random, size);
    const auto right = random_bytes(random, size);
    REQUIRE(from_base32(to_base32(left)) == left);
    REQUIRE(from_base64(to_base64(left)) == left);
    REQUIRE((to_base32(left) < to_base32(right)) == (left < right));
  }
  CHECK(to_base64("fo") == "Zm8=");
  CHECK(from_base64("Zm8\n") == "fo");
  for (const char* text : {"Z", "Zm=8", "Zm8==", "Z!8="})
    CHECK_FALSE(from_base64(text));
  for (const char* text : {"0", "01", "0u", "A0"})
    CHECK_FALSE(from_base32(text));
}

TEST_CASE("A sealed value opens only unchanged and under its own key", "[vault]") {
  const vault ours{std::string(32, 'a')};
  const auto sealed = ours.seal("correct horse");
  CHECK_THAT(sealed, !Contains("horse"));
  CHECK(sealed == ours.seal("correct horse"));
  CHECK(*ours.open(sealed) == "correct horse");
  CHECK(ours.open(ours.seal(""))->empty());
  CHECK_THAT(vault{std::string(32, 'b')}.open(sealed).error().message, Contains("another"));
  for (std::size_t position = 0; position < sealed.size(); ++position) {
    auto changed = sealed;
    changed[position] ^= 1;
    REQUIRE_FALSE(ours.open(changed));
    REQUIRE_FALSE(ours.open(sealed.substr(0, position)));
  }
}

} // namespace
} // namespace reeve
