#pragma once

#include "runtime/expression/filter_node.hpp"

#include <algorithm>
#include <span>

/// The three-valued logic of filters, and how one test compares a value with its literal.
namespace reeve {

/// In this order, `and` gives the least and `or` the greatest.
enum class truth : std::uint8_t { no, unknown, yes };

constexpr truth truth_of(bool holds) {
  return holds ? truth::yes : truth::no;
}

constexpr truth opposite(truth given) {
  return given == truth::unknown ? given : truth_of(given == truth::no);
}

struct verdict {
  truth result = truth::no;
  /// For `unknown`: the test that could not be decided, and on what. No value is a missing path.
  const filter::node* test = nullptr;
  const json::value* value = nullptr;
};

/// What a test looks at. Against a number, `rows.length` is the length of a list or a text.
class tested_values {
public:
  tested_values(const filter::node& test, const scope& data);
  tested_values(const tested_values&) = delete;
  tested_values& operator=(const tested_values&) = delete;

  [[nodiscard]] bool are_lengths() const { return !lengths_.empty(); }

  std::vector<const json::value*> all;

private:
  json::array lengths_;
};

/// Joins what `check` says of each test. `false and unknown` is false; `true or unknown` is true.
template <class Check>
verdict evaluate(const filter::node& part, const Check& check) { // NOLINT(misc-no-recursion)
  using operation = filter::node::operation;
  if (part.is_test())
    return check(part);
  if (part.kind == operation::negation) {
    auto inner = evaluate(part.children.front(), check);
    inner.result = opposite(inner.result);
    return inner;
  }
  const auto decisive = truth_of(part.kind == operation::any_of);
  verdict joined{opposite(decisive)};
  for (const auto& child : part.children) {
    const auto next = evaluate(child, check);
    if (next.result == decisive)
      return next;
    if (joined.result != truth::unknown)
      joined = next;
  }
  return joined;
}

/// Whether any of the values passes the test, by what `check` says of each.
template <class Check>
verdict any_passes(const filter::node& test, std::span<const json::value* const> values,
                   const Check& check) {
  verdict best;
  for (const auto* value : values) {
    if (const truth result = check(test, *value); result > best.result)
      best = {result, &test, value};
    if (best.result == truth::yes)
      break;
  }
  return best;
}

template <class Visit>
void for_each_test(const filter::node* part, const Visit& visit) { // NOLINT(misc-no-recursion)
  if (part == nullptr)
    return;
  if (part->is_test())
    visit(*part);
  for (const auto& child : part->children)
    for_each_test(&child, visit);
}

/// Only an ordering test is ever `unknown`. Against a number, plain decimal text is that number.
truth passes(const filter::node& test, const json::value& value);
/// What an ordering test says of a value that stands in this order to its literal.
truth passes_order(const filter::node& test, std::partial_ordering order);

/// The value, shortened, for a message.
std::string preview(const json::value& value);
std::string preview_all(std::span<const json::value* const> values);
/// Why an ordering test cannot be decided for the value that `shown` stands for.
std::string describe_unordered(const filter::node& test, std::string_view shown);

} // namespace reeve
