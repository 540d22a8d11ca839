#include "runtime/run/conditions.hpp"

#include "runtime/base/limits.hpp"
#include "runtime/expression/filter_node.hpp"
#include "runtime/model/step_kind.hpp"
#include "runtime/run/rendering.hpp"
#include "runtime/run/scripts.hpp"
#include "runtime/run/step_endings.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

/// An `error` is a message for people, so only its masked form is kept, and its words cannot be
/// tested if any are hidden.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the filter nests.
void refuse_test_of_masked_error(const filter::node& part, const scope& data) {
  for (const auto& child : part.children)
    refuse_test_of_masked_error(child, data);
  const auto& tested = part.subject;
  if (!part.is_test() || part.literal.is_null() || tested.name_at(0) != "steps" ||
      tested.name_at(2) != "error")
    return;
  if (const auto* error = find_first(tested, data);
      error != nullptr && to_display(*error).find(hidden_credential) != std::string::npos)
    throw unusable_value{fmt::format("a part of `{}` is hidden; test the step's `output` instead",
                                     tested.to_string())};
}

result<bool> decide_filter(const active_step& step, const filter& test, const run_scope& data) {
  const bool only_asks = step.spec.kind->traits().only_asks;
  auto holds =
      test.decide(data, only_asks ? filter::purpose::approval : filter::purpose::condition);
  if (const auto* root = filter::node::root_of(test))
    refuse_test_of_masked_error(*root, data.as(run_scope::view::masked));
  return holds;
}

} // namespace

std::optional<bool> test_condition(const active_step& step, const condition& tested,
                                   const run_scope& data, std::string_view label) {
  const auto& group = tested.expression;
  if (tested.test) {
    const auto holds = decide_filter(step, *tested.test, data);
    if (holds)
      return *holds;
    step_failed(step, error_cause::step_error,
                unless_hidden(data,
                              fmt::format("{} cannot be decided: {}", label, holds.error().message),
                              fmt::format("{} cannot be decided for", label)));
  } else if (evaluate(step, group, data)) {
    const auto& value = *find_first(group.path_of(group.uses.front()), data);
    if (value.is_bool())
      return value.get_bool();
    step_failed(step, error_cause::step_error,
                fmt::format("{} must give true or false, but it gave {}; compare the value, or put "
                            "`Boolean()` round it",
                            label, describe_type(value)));
  }
  return std::nullopt;
}

std::string explain_false(const condition& tested, const run_scope& data, std::string_view label) {
  // Explaining a filter takes about twice the work of deciding it.
  if (!tested.test || work_spent_in_step() > limits::work_in_step / 5)
    return fmt::format("{} is false", label);
  return unless_hidden(data, tested.test->explain(data), fmt::format("{} is false for", label));
}

} // namespace reeve
