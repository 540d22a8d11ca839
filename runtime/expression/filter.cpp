#include "runtime/expression/filter.hpp"

#include "runtime/base/text.hpp"
#include "runtime/expression/filter_node.hpp"
#include "runtime/expression/literals.hpp"
#include "runtime/expression/loose_match.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cstring>

namespace reeve {
namespace {

using node = filter::node;
using operation = node::operation;
using value_list = std::vector<const json::value*>;

constexpr std::size_t most_values_shown = 5;
constexpr std::size_t most_reasons = 4;
constexpr std::size_t longest_value_shown = 80;

std::partial_ordering order(const json::value& left, const json::value& right) {
  if (is_text(left) && is_text(right))
    return std::string_view{left.get_string()} <=> std::string_view{right.get_string()};
  return compare_numbers(left, right);
}

bool has_element(const json::array& list, const json::value& wanted) {
  return std::ranges::any_of(list, [&](const auto& element) { return same_json(element, wanted); });
}

bool passes_text_test(const node& test, std::string_view text, std::string_view literal) {
  switch (test.kind) {
  case operation::starts_with:
    return text.starts_with(literal);
  case operation::ends_with:
    return text.ends_with(literal);
  case operation::matches:
    return RE2::PartialMatch({text.data(), text.size()}, *test.pattern);
  default:
    // Unlike `find`, this takes linear time on any text.
    return memmem(text.data(), text.size(), literal.data(), literal.size()) != nullptr;
  }
}

bool passes(const node& test, const json::value& value) {
  switch (test.kind) {
  case operation::exists:
    return true;
  case operation::equal:
    return same_json(value, test.literal);
  case operation::not_equal:
    return !same_json(value, test.literal);
  case operation::less:
    return std::is_lt(order(value, test.literal));
  case operation::at_most:
    return std::is_lteq(order(value, test.literal));
  case operation::greater:
    return std::is_gt(order(value, test.literal));
  case operation::at_least:
    return std::is_gteq(order(value, test.literal));
  case operation::in:
    return has_element(test.literal.get_array(), value);
  default:
    if (test.kind == operation::contains && value.is_array())
      return has_element(value.get_array(), test.literal);
    return is_text(value) && is_text(test.literal) &&
           passes_text_test(test, value.get_string(), test.literal.get_string());
  }
}

/// JSON's spelling of a number that other parsers also take, such as `+05.`, `.5` or `1_000`.
std::string respell_number(const std::string& text) {
  static const RE2 number{R"((?:\+|(-))?0*([0-9]*)(?:(\.[0-9]+)|\.)?(e[-+]?[0-9]+)?)"};
  static const RE2 has_digit{R"(^[-+]?\.?[0-9])"};
  auto bare = text;
  std::erase(bare, '_');
  std::string sign;
  std::string whole;
  std::string fraction;
  std::string power;
  if (!RE2::PartialMatch(text, has_digit) ||
      !RE2::FullMatch(bare, number, &sign, &whole, &fraction, &power))
    return text;
  return sign + (whole.empty() ? "0" : whole) + fraction + power;
}

/// `value` as the type of `literal`, if it spells one; otherwise as it is.
json::value read_like(const json::value& value, const json::value& literal) {
  if (is_text(literal) && (is_number(value) || value.is_bool()))
    return json::value(to_json(value));
  if (!is_text(value) || !(is_number(literal) || literal.is_bool()))
    return value;
  auto read = parse_json(respell_number(to_lower(trim(value.get_string()))));
  return read && (is_number(*read) || read->is_bool()) ? *std::move(read) : value;
}

bool is_alike(const json::value& value, const json::value& literal) {
  return same_json(value, literal) ||
         (value.is_primitive() && same_json(read_like(value, literal), literal));
}

bool passes_loosely(const node& test, const json::value& value) {
  if (test.kind == operation::in)
    return std::ranges::any_of(test.literal.get_array(),
                               [&](const auto& literal) { return is_alike(value, literal); });
  if (test.kind == operation::contains && value.is_array())
    return std::ranges::any_of(value.get_array(),
                               [&](const auto& one) { return is_alike(one, test.literal); });
  // As text, 1000 would come before "200".
  if (test.kind >= operation::less && test.kind <= operation::at_least && is_text(test.literal) &&
      value.is_primitive()) {
    const node by_number{.kind = test.kind, .literal = read_like(test.literal, 0)};
    if (const auto number = read_like(value, 0); is_number(number) && is_number(by_number.literal))
      return passes(by_number, number);
  }
  if (value.is_structured() || (is_text(value) && is_text(test.literal)))
    return passes(test, value);
  return passes(test, read_like(value, test.literal));
}

using value_test = bool (*)(const node&, const json::value&);

const json::value* first_to_pass(const node& test, const value_list& values,
                                 value_test check = passes) {
  const auto found =
      std::ranges::find_if(values, [&](const auto* value) { return check(test, *value); });
  return found == values.end() ? nullptr : *found;
}

bool holds(const node& part, const scope& data, value_test check = passes) {
  const auto child_holds = [&](const node& child) { return holds(child, data, check); };
  switch (part.kind) {
  case operation::all_of:
    return std::ranges::all_of(part.children, child_holds);
  case operation::any_of:
    return std::ranges::any_of(part.children, child_holds);
  case operation::negation:
    return !child_holds(part.children.front());
  default:
    return first_to_pass(part, find_all(part.subject, data), check) != nullptr;
  }
}

std::string preview_scalar(const json::value& value) {
  if (value.is_structured())
    return std::string{describe_type(value)};
  if (!is_text(value))
    return shorten(to_json(value), longest_value_shown);
  std::string quoted;
  append_quoted(quoted, shorten(value.get_string(), longest_value_shown));
  return quoted;
}

template <class List, class Get>
std::string preview_list(const List& list, Get get) {
  std::string text = "[";
  for (std::size_t index = 0; index < std::min(list.size(), most_values_shown); ++index)
    text.append(index == 0 ? "" : ", ").append(preview_scalar(get(list[index])));
  return text + (list.size() > most_values_shown ? ", …]" : "]");
}

/// The value, and its type if that is not the literal's.
std::string preview(const node& test, const json::value& value) {
  if (value.is_array())
    return preview_list(value.get_array(), std::identity{});
  const auto scalar = [](const json::value& each) {
    return each.is_primitive() && !each.is_null();
  };
  if (scalar(value) && scalar(test.literal) && describe_type(value) != describe_type(test.literal))
    return fmt::format("{} ({}, not {})", preview_scalar(value), describe_type(value),
                       describe_type(test.literal));
  return preview_scalar(value);
}

std::string explain_test(const node& test, const scope& data) {
  const auto values = find_all(test.subject, data);
  if (values.empty())
    return fmt::format("`{}` is false: {}", test.source, describe_missing(test.subject, data));
  const auto* passing = first_to_pass(test, values);
  const auto shown = passing != nullptr || values.size() == 1
                         ? preview(test, passing != nullptr ? *passing : *values.front())
                         : preview_list(values, [](const auto* each) -> auto& { return *each; });
  return fmt::format("`{}` is {}: `{}` is {}", test.source, passing != nullptr,
                     test.subject.to_string(), shown);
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
  const auto decider = std::ranges::find_if(
      part.children, [&](const node& child) { return holds(child, data) == decisive; });
  if (decider != part.children.end())
    collect_reasons(*decider, data, reasons);
  else
    for (const auto& child : part.children)
      collect_reasons(child, data, reasons);
}

template <class Visit>
void for_each_test(const node* part, const Visit& visit) {
  if (part == nullptr)
    return;
  if (part->is_test())
    visit(*part);
  for (const auto& child : part->children)
    for_each_test(&child, visit);
}

} // namespace

bool filter::matches(const scope& data) const {
  return !root_ || holds(*root_, data);
}

result<bool> filter::decide(const scope& data, purpose /*use*/) const {
  return matches(data);
}

bool matches_loosely(const filter& tests, const scope& data) {
  const auto* root = node::root_of(tests);
  return root == nullptr || holds(*root, data, passes_loosely);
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
