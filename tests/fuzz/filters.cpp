#include "runtime/base/text.hpp"
#include "runtime/expression/filter.hpp"
#include "runtime/expression/loose_match.hpp"
#include "tests/fuzz/properties.hpp"
#include "tests/fuzz/targets.hpp"

using namespace reeve;
using namespace reeve::fuzz;

namespace {

/// None if the filter cannot be decided.
std::optional<bool> outcome_of(const filter& tests, const scope& data) {
  const auto holds = tests.decide(data);
  if (!holds)
    require_readable(holds.error().message);
  return holds ? std::optional{*holds} : std::nullopt;
}

void check_negation(const std::string& source, const scope& data, std::optional<bool> matches) {
  const auto negated = filter::parse("not (" + source + ")");
  if (negated)
    require(outcome_of(*negated, data) == (matches ? std::optional{!*matches} : std::nullopt),
            "`not` gives the opposite, and leaves the undecided so");
  else
    require(negated.error().message.find("nests deeper") != std::string::npos,
            "a filter may be put in brackets");
}

void check_path(const path& wanted, const scope& data) {
  const auto again = path::parse(wanted.to_string());
  require(again && again->segments == wanted.segments, "a path reads back from its spelling");
  const auto all = find_all(wanted, data);
  require(find_first(wanted, data) == (all.empty() ? nullptr : all.front()),
          "the first value that a path reaches is the first of all");
}

} // namespace

int fuzz_filters(const std::uint8_t* data, std::size_t size) {
  auto input = as_text(data, size);
  // Definitions are UTF-8 by the time that their filters are read.
  const auto source = to_valid_utf8(take_line(input));
  const auto parsed = filter::parse(source);
  if (!parsed) {
    require_readable(parsed.error().message);
    return 0;
  }
  const auto payload = json_or_sample(input);
  require_storable(payload);
  const value_scope top{payload};
  const auto matches = outcome_of(*parsed, top);
  check_negation(source, top, matches);

  const auto loosely = [&](const scope& seen) {
    return match_loosely(*parsed, seen, [](const path&) { return true; }).result;
  };
  const auto stored = *parse_json(to_json(payload));
  require(outcome_of(*parsed, value_scope{stored}) == matches &&
              loosely(value_scope{stored}) == loosely(top),
          "a payload matches the same once it has been stored");
  require_readable(parsed->explain(top));
  for (const auto& warning : parsed->payload_warnings())
    require_readable(warning);
  for (const auto& wanted : parsed->paths())
    check_path(wanted, top);
  return 0;
}
