#include "runtime/expression/literals.hpp"
#include "runtime/expression/template.hpp"

#include <catch2/catch.hpp>

namespace reeve {
namespace {

using table = std::initializer_list<std::pair<std::string, std::string>>;
using purpose = filter::purpose;

const value_scope& sample() {
  static const auto value = *parse_json(R"({
    "form": "5000.00", "price": "$500", "n": 7, "none": null, "ids": ["7", 8], "empty": [],
    "rows": [{"cents": 5, "state": "done"}, {"note": "x"}], "mixed": ["x", 500],
    "at": "2027-01-01T11:00:00+02:00", "day": "2027-03-02", "spring": "2027-03-29T09:00:00Z"})");
  static const value_scope data{value};
  return data;
}

std::string decide(std::string_view source, purpose use = purpose::condition) {
  const auto outcome = filter::parse(source)->decide(sample(), use);
  if (!outcome)
    return "unknown";
  return *outcome ? "true" : "false";
}

std::string render(std::string_view source) {
  const auto parsed = text_template::parse(source);
  const auto text = parsed ? parsed->render_text(sample()) : parsed.error();
  return text ? *text : text.error().message;
}

TEST_CASE("A filter is true, false or cannot be decided", "[filter]") {
  for (const auto& [source, outcome] : table{
           {"form > 100 and form == 5000 and form in [5000] and ids contains 7", "true"},
           {"form != 5000", "false"},
           {"form > '600' and n < '10'", "true"},
           {"form == '5000'", "false"},
           {"price > 100", "unknown"},
           {"price > '100'", "unknown"},
           {"none > 1", "unknown"},
           {"ids > 1", "unknown"},
           {"n > 'a'", "unknown"},
           {"not (price > 100)", "unknown"},
           {"price > 100 and n == 7", "unknown"},
           {"price > 100 and n == 8", "false"},
           {"price > 100 or n == 7", "true"},
           {"price > 100 or n == 8", "unknown"},
           {"none != null and none > 1", "false"},
           {"mixed[*] > 100", "true"},
           {"mixed[*] > 900", "unknown"},
           {"gone > 1 or gone != 1 or rows[*].cents > 100", "false"},
           {"at < '2027-01-01T10:00:00Z' and at > '2027' and day < '2027-04'", "true"},
       }) {
    INFO(source);
    CHECK(decide(source) == outcome);
  }
}

TEST_CASE("An approval is asked for when a missing value could call for it", "[filter]") {
  for (const auto& [source, outcome] : table{
           {"gone > 100", "true"},
           {"not (gone <= 100)", "true"},
           {"rows[*].cents > 100", "true"},
           {"empty[*].cents > 100", "false"},
           {"gone > 100 and n == 8", "false"},
           {"gone exists and gone > 100", "false"},
           {"gone == 1", "false"},
           {"gone > 100 or price > 100", "unknown"},
       }) {
    INFO(source);
    CHECK(decide(source, purpose::approval) == outcome);
  }
}

TEST_CASE("In fail_if a missing path differs from all but the empty values", "[filter]") {
  for (const char* source : {"gone != 'done'", "gone != true", "rows[*].state != 'done'"})
    CHECK(decide(source, purpose::fail_if) == "true");
  for (const char* source : {"gone != null", "gone != false", "gone != 0", "gone != ''",
                             "gone == false", "empty[*].state != 'done'"})
    CHECK(decide(source, purpose::fail_if) == "false");
}

TEST_CASE("A path that a filter tests for is not required", "[filter]") {
  const auto paths = required_paths(*filter::parse("a exists and a.b > 1 and ab == 1"));
  REQUIRE(paths.size() == 1);
  CHECK(paths.front().to_string() == "ab");
}

TEST_CASE("A field that no element has is missing", "[template]") {
  for (const auto& [source, text] : table{
           {"{{ rows[*].cnets | sum }}", "`rows[*].cnets` is missing; did you mean `cents`?"},
           {"{{ rows[*].cnets | default([]) | sum }}", "0"},
           {"{{ rows[*].cents | sum }}", "5"},
           {"{{ empty[*].cents | sum }}", "0"},
       })
    CHECK(render(source) == text);
}

TEST_CASE("Days and months go by the calendar of a zone", "[template]") {
  for (const auto& [source, text] : table{
           {"{{ spring | start_of(day, Europe/Dublin) | add(-1d) }}", "2027-03-28T00:00:00Z"},
           {"{{ spring | start_of(day, Europe/Dublin) | add(-24h) }}", "2027-03-27T23:00:00Z"},
           {"{{ spring | add(-1w, 'Europe/Dublin') }}", "2027-03-22T10:00:00Z"},
           {"{{ spring | add(-1w) }}", "2027-03-22T09:00:00Z"},
           {"{{ spring | add(-1.5d) }}", "2027-03-27T21:00:00Z"},
           {"{{ spring | add(-1mo) }}", "2027-02-28T09:00:00Z"},
           {"{{ spring | add(11mo1d2h5m) }}", "2028-03-01T11:05:00Z"},
           {"{{ spring | add(0) }}", "2027-03-29T09:00:00Z"},
           // One hole's zone is not the next one's.
           {"{{ spring | date('%H', Europe/Dublin) }} {{ spring | add(-1w) }}",
            "10 2027-03-22T09:00:00Z"},
           // The clocks skip 01:30 on that day.
           {"{{ '2027-03-27T01:30:00Z' | add(1d, Europe/Dublin) }}", "2027-03-28T01:30:00Z"},
           {"{{ day | date('%b %d %H:%M', America/New_York) }}", "Mar 02 00:00"},
           {"{{ day | start_of(day, America/New_York) }}", "2027-03-02T05:00:00Z"},
           {"{{ day | add(1mo) | add(-1d) | date('%b %d', America/New_York) }}", "Apr 01"},
           {"{{ day | start_of(month) | date('%b %d', America/New_York) }}", "Mar 01"},
           {"{{ day | add(1d) }}", "2027-03-03T00:00:00Z"},
       }) {
    INFO(source);
    CHECK(render(source) == text);
  }
  for (const auto& [shift, hint] : table{{"1.5mo", "whole number"},
                                         {"1201mo", "100 years"},
                                         {"1y", "not a duration"},
                                         {"1d5", "needs a unit"},
                                         {"1d, Dubln", "Europe/Dublin"}})
    CHECK_THAT(render("{{ day | add(" + shift + ") }}"), Catch::Contains(hint));
}

} // namespace
} // namespace reeve
