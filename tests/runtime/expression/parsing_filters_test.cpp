#include "runtime/expression/template.hpp"

#include <catch2/catch.hpp>

namespace reeve {
namespace {

struct example {
  std::string input; ///< As JSON.
  std::string filters;
  std::string expected;
};

std::string filtered(const example& given) {
  const auto data = *parse_json(R"({"value": )" + given.input + "}");
  const auto parsed = text_template::parse("{{ value | " + given.filters + " | json }}");
  const auto text = parsed ? parsed->render_text(value_scope{data}) : parsed.error();
  return text ? *text : "fails: " + text.error().message;
}

void check_results(std::initializer_list<example> examples) {
  for (const auto& given : examples) {
    CAPTURE(given.input, given.filters);
    CHECK(filtered(given) == given.expected);
  }
}

void check_refusals(std::initializer_list<example> examples) {
  for (const auto& given : examples) {
    CAPTURE(given.input, given.filters);
    CHECK_THAT(filtered(given), Catch::StartsWith("fails: ") && Catch::Contains(given.expected));
  }
}

TEST_CASE("`number` keeps every digit, and guesses nothing", "[template]") {
  check_results({{R"("19.90")", "number", "19.90"},
                 {R"(" 42 ")", "number", "42"},
                 {R"("-007")", "number", "-7"},
                 {R"("123456789012345678901234.5")", "number", "123456789012345678901234.5"},
                 {"1.50", "number", "1.50"}});
  check_refusals({{R"("1,234")", "number", "thousands or decimals"},
                  {R"(" ")", "number", "is empty"},
                  {R"("$5")", "number", "cannot read `$5`"},
                  {R"("1.2.3")", "number", "only digits"},
                  {R"("0x10")", "number", "only digits"},
                  {"true", "number", "true or false"},
                  {"null", "number", "null"}});
}

TEST_CASE("`parse_time` reads a time in its format and zone", "[template]") {
  const std::string nine = R"("2027-01-04T09:00:00Z")";
  check_results({
      {R"("4/1/2027 9:00")", "parse_time('%d/%m/%Y %H:%M')", nine},
      {R"("04.01.27 10:00")", "parse_time('%d.%m.%y %R', Europe/Berlin)", nine},
      {R"("monday, January  4 2027 4:00 am")", "parse_time('%A, %B %e %Y %-I:%M %p', EST5EDT)",
       nine},
      {R"("2027-01-04 12:30 AM")", "parse_time('%F %I:%M %p')", R"("2027-01-04T00:30:00Z")"},
      {"20270104090000", "parse_time('%Y%m%d%H%M%S')", nine},
      {R"("2027-01-04 14:30:00+05:30")", "parse_time('%F %T%z', Asia/Tokyo)", nine},
      {R"("2027-01-04T09:00:00Z")", "parse_time('%FT%TZ', Asia/Tokyo)", nine},
      {R"("2027-004 09:00:00.25")", "parse_time('%Y-%j %H:%M:%E*S')",
       R"("2027-01-04T09:00:00.250Z")"},
      {R"("Feb 2028")", "parse_time('%b %Y')", R"("2028-02-01T00:00:00Z")"},
      // That time occurs twice.
      {R"("2027-10-31 02:30")", "parse_time('%F %R', Europe/Berlin)", R"("2027-10-31T00:30:00Z")"},
      {R"("2027-10-31 02:30 CET")", "parse_time('%F %R %Z', Europe/Berlin)",
       R"("2027-10-31T01:30:00Z")"},
      {R"("04/01/2027")", "parse_time('%d/%m/%Y', Asia/Tokyo) | date('%F')", R"("2027-01-04")"},
      {"1799053200123", "parse_time(unix_ms)", R"("2027-01-04T09:00:00.123Z")"},
      {R"("1799053200000")", "parse_time('unix_ms')", nine},
      {"1799053200", "parse_time(unix)", nine},
      {R"x("Mon, 4 Jan 2027 10:00:00 +0100 (CET)")x", "parse_time(rfc2822)", nine},
      {R"("Mon, 04 Jan 2027 09:00:00 GMT")", "parse_time(rfc2822)", nine},
      {R"("4 Jan 2027 01:00 PST")", "parse_time(rfc2822)", nine},
  });
}

TEST_CASE("`parse_time` fails with the cause", "[template]") {
  check_refusals({
      {R"("29/02/2027")", "parse_time('%d/%m/%Y')", "no such day"},
      {R"("2027-366")", "parse_time('%Y-%j')", "no such day"},
      {R"("01/13/2027")", "parse_time('%d/%m/%Y')", "`13/2027` does not fit the format's `%m`"},
      {R"("04/01/27")", "parse_time('%d/%m/%Y')", "`%Y`"},
      {R"("2027111")", "parse_time('%Y%m%d')", "`%d`"},
      {R"("04/01/2027 09:00")", "parse_time('%d/%m/%Y')", "` 09:00` is left over"},
      {R"("2027-01-04")", "parse_time('%F %R')", "it ends where"},
      {R"("2027-03-28 02:30")", "parse_time('%F %R', Europe/Berlin)", "skip that time"},
      {R"("2027-01-04 09:00 PST")", "parse_time('%F %R %Z')", "name its zone"},
      {R"("Tue, 4 Jan 2027 09:00:00 GMT")", "parse_time(rfc2822)", "is a Monday"},
      {R"("4 Jan 2027 09:00:00")", "parse_time(rfc2822)", "is not like"},
      {"1799053200000", "parse_time(unix)", "write unix_ms"},
      {"1e30", "parse_time(unix_ms)", "out of range"},
      {R"("soon")", "parse_time(unix_ms)", "not a number"},
      {"null", "parse_time(unix_ms)", "but got null"},
      {"1", "parse_time('YYYY-MM-DD')", "a format with a year"},
      {"1", "parse_time('%Y %V')", "cannot read `%V`"},
      {"1", "parse_time('%Y %')", "cannot read `%`"},
      {"1", "parse_time('%Y-%M-%d')", "a month is `%m`"},
      {"1", "parse_time('%F %I:%M')", "go together"},
      {"1", "parse_time('%F', Berlin)", "Europe/Berlin"},
  });
}

} // namespace
} // namespace reeve
