#include "runtime/api/previews.hpp"

#include "runtime/records/stored_text.hpp"

#include <catch2/catch.hpp>

using namespace reeve;

TEST_CASE("a preview closes what is open, and leaves out an unfinished member", "[previews]") {
  CHECK(close_json(R"([{"a":1},{"b":"tex)") == R"([{"a":1},{"b":"tex…"}])");
  CHECK(close_json(R"({"a":[1,22,33)") == R"({"a":[1,22]})");
  CHECK(close_json(R"({"a":{},"b":[],"c)") == R"({"a":{},"b":[]})");
  CHECK(close_json(R"([{"a":1},{"lon)") == R"([{"a":1}])");
  CHECK(close_json(R"({"a":1,"b":[[12)") == R"({"a":1})");
  CHECK(close_json("123") == "null");
}

TEST_CASE("a preview is JSON wherever it is cut, and shows no false empty value", "[previews]") {
  const std::string_view whole = R"([{"é":"\u00e9\"😀","n":[[1,2],{"x":null}]},{"k":-1.5e3},true])";
  for (std::size_t length = 1; length <= whole.size(); ++length) {
    const auto closed = close_json(whole.substr(0, length));
    INFO(closed);
    CHECK(stored_json(closed).is_array());
    CHECK(closed.find("{}") == std::string::npos);
    CHECK(closed.find("[]", 1) == std::string::npos);
  }
}
