#include "runtime/expression/filter.hpp"

#include "runtime/base/number.hpp"
#include "runtime/expression/literals.hpp"
#include "runtime/expression/path_steps.hpp"
#include "runtime/expression/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

using node = filter::node;
using operation = node::operation;
using purpose = filter::purpose;

constexpr std::size_t most_reasons = 4;

/// Whether the literal is one of the empty values that a missing field is taken to equal.
bool stands_for_nothing(const json::value& literal) {
  return literal.is_null() || literal == json::value(false) || same_json(literal, 0) ||
         literal == json::value("");
}

/// What the test says where its path is missing.
truth if_missing(const node& test, purpose use) {
  if (use == purpose::approval && test.is_ordering())
    return truth::unknown;
  return truth_of(use == purpose::fail_if && test.kind == operation::not_equal &&
                  !stands_for_nothing(test.literal));
}

verdict holds(const node& part, const scope& data, purpose use = purpose::condition) {
  return evaluate(part, [&](const node& test) {
    const tested_values values{test, data};
    const auto found = any_passes(test, values.all, passes);
    if (values.are_lengths())
      return verdict{found.result};
    const auto missing = if_missing(test, use);
    return missing > found.result && has_gap(test.subject, data) ? verdict{missing, &test} : found;
  });
}

std::string describe_doubt(const verdict& doubt) {
  return describe_unordered(*doubt.test, preview(*doubt.value));
}

bool is_decimal_text(const json::value& value) {
  return is_text(value) && plain_decimal(value.get_string());
}

/// The value, and its type if that keeps it from being compared with the literal.
std::string preview_beside(const node& test, const json::value& value) {
  const auto scalar = [](const json::value& each) {
    return each.is_primitive() && !each.is_null();
  };
  const bool are_numbers = (is_number(value) && is_decimal_text(test.literal)) ||
                           (is_number(test.literal) && is_decimal_text(value));
  if (scalar(value) && scalar(test.literal) && !are_numbers &&
      describe_type(value) != describe_type(test.literal))
    return fmt::format("{} ({}, not {})", preview(value), describe_type(value),
                       describe_type(test.literal));
  return preview(value);
}

std::string explain_test(const node& test, const scope& data) {
  const tested_values tested{test, data};
  const auto& values = tested.all;
  if (values.empty() && has_gap(test.subject, data))
    return fmt::format("`{}` is false: {}", test.source, describe_missing(test.subject, data));
  const auto found = any_passes(test, values, passes);
  const bool passed = found.result == truth::yes;
  const auto shown = passed || values.size() == 1
                         ? preview_beside(test, passed ? *found.value : *values.front())
                         : preview_all(values);
  return fmt::format("`{}` is {}: `{}` is {}", test.source, passed, test.subject.to_string(),
                     shown);
}

/// One child can decide an `and` or an `or`; when none does, all of them did.
void collect_reasons(const node& part, const scope& data, std::vector<std::string>& reasons) {
  if (reasons.size() > most_reasons)
    return;
  if (part.is_test()) {
    reasons.push_back(explain_test(part, data));
    return;
  }
  const bool decisive = part.kind == operation::any_of;
  if (part.children.empty())
    reasons.push_back(fmt::format("the filter says `{}`", !decisive));
  const auto decider = std::ranges::find_if(part.children, [&](const node& child) {
    return holds(child, data).result == truth_of(decisive);
  });
  if (decider != part.children.end())
    collect_reasons(*decider, data, reasons);
  else
    for (const auto& child : part.children)
      collect_reasons(child, data, reasons);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as a filter may nest.
bool is_same_test(const filter::node& one, const filter::node& other) {
  return one.kind == other.kind && one.source == other.source &&
         one.subject.to_string() == other.subject.to_string() &&
         same_json(one.literal, other.literal) &&
         std::ranges::equal(one.children, other.children, is_same_test);
}

} // namespace

bool filter::operator==(const filter& other) const {
  return root_ && other.root_ ? is_same_test(*root_, *other.root_) : root_ == other.root_;
}

result<bool> filter::decide(const scope& data, purpose use) const {
  if (!root_)
    return true;
  const auto found = holds(*root_, data, use == purpose::approval ? purpose::condition : use);
  if (found.result == truth::unknown)
    return fault{describe_doubt(found)};
  // An approval is skipped only if no value at a missing path could have called for it.
  return found.result == truth::yes ||
         (use == purpose::approval && holds(*root_, data, use).result != truth::no);
}

std::vector<path> required_paths(const filter& tests) {
  auto paths = tests.paths();
  for_each_test(node::root_of(tests), [&paths](const node& test) {
    const auto& optional = test.subject.segments;
    if (test.kind == operation::exists)
      std::erase_if(paths, [&optional](const path& tested) {
        return std::ranges::mismatch(optional, tested.segments).in1 == optional.end();
      });
  });
  return paths;
}

std::vector<std::string> texts_compared_with(const filter& tests, std::string_view subject) {
  std::vector<std::string> texts;
  const auto keep = [&texts](const json::value& literal) {
    if (is_text(literal))
      texts.emplace_back(literal.get_string());
  };
  for_each_test(node::root_of(tests), [&](const node& test) {
    if (test.subject.to_string() != subject)
      return;
    if (test.kind == operation::in)
      std::ranges::for_each(test.literal.get_array(), keep);
    else if (test.kind == operation::equal || test.kind == operation::not_equal)
      keep(test.literal);
  });
  return texts;
}

std::string filter::explain(const scope& data) const {
  if (!root_)
    return "there is no filter";
  if (const auto found = holds(*root_, data); found.result == truth::unknown)
    return describe_doubt(found);
  std::vector<std::string> reasons;
  collect_reasons(*root_, data, reasons);
  if (reasons.size() > most_reasons)
    reasons.back() = "and so on";
  std::string text;
  for (const auto& reason : reasons)
    text.append(text.empty() ? "" : "; ").append(reason);
  return text;
}

std::vector<std::string> filter::payload_warnings() const {
  std::vector<std::string> warnings;
  for_each_test(root_.get(), [&warnings](const node& test) {
    const auto& segments = test.subject.segments;
    const auto first = test.subject.name_at(0);
    if ((first == "payload" || first == "stimulus") && segments.size() > 1)
      warnings.push_back(fmt::format(
          "paths start at the payload's own top level, so `{}` matches only if it has a field "
          "named `{}`; did you mean `{}`?",
          test.subject.to_string(), first,
          path{{segments.begin() + 1, segments.end()}}.to_string()));
    if (is_text(test.literal) && test.literal.get_string().starts_with("{{"))
      warnings.push_back(fmt::format(
          "a filter expands no templates, so `{}` compares with the braces too", test.source));
  });
  return warnings;
}

std::vector<path> filter::paths() const {
  std::vector<path> found;
  for_each_test(root_.get(), [&found](const node& test) { found.push_back(test.subject); });
  return found;
}

} // namespace reeve
