// Templates that hold JavaScript, and those whose values an approver has replaced.

#include "runtime/base/text.hpp"
#include "runtime/expression/template.hpp"

#include <catch2/catch.hpp>

#include <random>

namespace reeve {
namespace {

using Catch::Contains;

/// Plays the worker: the result of an expression is the member that has its text as a name.
struct with_results {
  json::value results = *parse_json(R"({"n": 7, "list": [1, "a"], "odd": "a/b?c", "up": "..",
                                        "hole": "{{ n }} {{= n }}"})");
  value_scope data{results};
  std::vector<std::string> taken;
  expression_taker take = [this](std::string_view source) {
    taken.emplace_back(source);
    return path{{std::string{trim(source)}}};
  };

  text_template parsed(std::string_view source) { return *text_template::parse(source, take); }
  std::string value_of(std::string_view source) {
    return to_json(*parsed(source).render_value(data));
  }
};

replacement change(std::string_view place, std::string_view value) {
  return {*path::parse(place), *parse_json(value)};
}

} // namespace

TEST_CASE_METHOD(with_results, "expressions are handed over whole, and in order", "[scripts]") {
  const auto holes = parsed("{{= {a: {b: '}}'}} }}, {{ n }} and {{=a | b}}").holes();
  CHECK(taken == std::vector<std::string>{" {a: {b: '}}'}} ", "a | b"});
  REQUIRE(holes.size() == 3);
  CHECK(holes[0].is_expression);
  CHECK_FALSE(holes[1].is_expression);
  CHECK_FALSE(holes[2].has_filters);

  taken.clear();
  CHECK(value_template::parse(*parse_json(R"({"z": "{{=1}}", "a": ["{{=2}}{{=3}}"]})"), take));
  CHECK(taken == std::vector<std::string>{"1", "2", "3"});
}

TEST_CASE_METHOD(with_results, "an expression's result is treated as data is", "[scripts]") {
  CHECK(value_of("{{= list }}") == R"([1,"a"])");
  CHECK(value_of("{{= n }} of {{= list }}") == R"("7 of [1,\"a\"]")");
  CHECK(value_of("{{= hole }}") == R"("{{ n }} {{= n }}")");
  CHECK(*parsed("http://host/{{= odd }}").render_url(data) == "http://host/a%2Fb%3Fc");
  CHECK_FALSE(parsed("http://host/a/{{= up }}/b").render_url(data));
}

TEST_CASE_METHOD(with_results, "a lone expression in a YAML block keeps its type", "[scripts]") {
  CHECK(value_of("{{=\n  n\n}}\n") == "7");
  CHECK(value_of("{{= n }}{{= n }}\n") == R"("77\n")");
  CHECK(value_of("{{ n }}\n") == R"("7\n")");
}

TEST_CASE_METHOD(with_results, "a broken expression is refused with its text", "[scripts]") {
  const auto fault_in = [](std::string_view source, const expression_taker& taker) {
    const auto read = text_template::parse(source, taker);
    return read ? "" : read.error().message;
  };
  CHECK_THAT(fault_in("a {{= {b: 1 }} c", take), Contains("{{= {b: 1") && Contains("is missing"));
  CHECK_THAT(fault_in("{{=  }}", take), Contains("the expression is missing"));
  CHECK_THAT(fault_in("{{= 1 }}", {}), Contains("JavaScript cannot be used here"));
  CHECK_THAT(fault_in("{{ n * 2 }}", take), Contains("JavaScript goes in {{= }}"));
  CHECK(taken.empty());
}

TEST_CASE_METHOD(with_results, "a replacement changes only its place, and is never expanded") {
  const auto source = *value_template::parse(*parse_json(R"({"a": "{{ list }}", "b": "{{ n }}"})"));
  const auto rendered = [&](std::vector<replacement> changes) {
    return to_json(*source.with(std::move(changes)).render(data));
  };
  CHECK(rendered({change("a[1]", R"("{{ n }}")")}) == R"({"a":[1,"{{ n }}"],"b":7})");
  CHECK(rendered({change("a", "[2, 3]"), change("a[0]", "4")}) == R"({"a":[4,3],"b":7})");
  CHECK(rendered({change("a[2]", "1"), change("c", "1"), change("b.c", "1")}) ==
        R"({"a":[1,"a"],"b":7})");
  CHECK(to_json(*source.render(data)) == R"({"a":[1,"a"],"b":7})");
  CHECK(to_json(results.at("list")) == R"([1,"a"])");
}

TEST_CASE("a template with a replacement no longer passes a value on unchanged") {
  const auto source = value_template::of(*path::parse("a"));
  CHECK(source.with({}).only_path() != nullptr);
  CHECK(source.with({change("b", "1")}).only_path() == nullptr);
}

TEST_CASE("random replacements give what plain assignments do") {
  std::mt19937 random{17}; // NOLINT(cert-msc*): the same changes every time.
  const auto start = *parse_json(R"({"rows": [{"n": 0}, {"n": 1}, {"n": 2}], "total": 3})");
  const auto source = *value_template::parse(*parse_json(R"({"rows": "{{ rows }}", "total": 3})"));
  for (int round = 0; round < 100; ++round) {
    auto expected = start;
    std::vector<replacement> changes;
    for (auto left = random() % 6; left > 0; --left) {
      const auto index = random() % 4;
      const auto number = static_cast<std::int64_t>(random() % 100);
      const bool is_whole_row = random() % 2 == 0;
      changes.push_back(
          change(fmt::format("rows[{}]{}", index, is_whole_row ? "" : ".n"),
                 is_whole_row ? fmt::format(R"({{"n": {}}})", number) : std::to_string(number)));
      if (index < 3)
        expected.at("rows").at(index).at("n") = number;
    }
    CHECK(to_json(*source.with(changes).render(value_scope{start})) == to_json(expected));
  }
}

} // namespace reeve
