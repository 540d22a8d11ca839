#include "runtime/steps/flow/choose.hpp"

#include "runtime/run/approvals.hpp"
#include "runtime/run/conditions.hpp"
#include "runtime/run/nested_lists.hpp"
#include "runtime/run/runnable_step.hpp"
#include "runtime/run/step_endings.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

/// `loop_progress::started` counts the conditions that have proved false.
struct choose_step final : runnable_step {
  std::vector<step_list> branches;
  std::vector<std::optional<condition>> conditions; ///< One for each branch.

  [[nodiscard]] std::span<const step_list> lists() const override { return branches; }

  void begin(const active_step& step) const override {
    if (!step.at.step.loop) {
      if (!is_cleared(step, "choose"))
        return;
      open_loop(step, static_cast<std::uint32_t>(branches.size()));
      if (const auto begun = branch_that_wrote(step))
        return take(step, *begun);
    }
    for (auto& tested = step.at.step.loop->started; tested < branches.size(); ++tested) {
      const auto& own = conditions[tested];
      const auto holds = own ? test_condition(step, *own, step.data(),
                                              fmt::format("the `if` of branch {}", tested + 1))
                             : true;
      if (!holds)
        return;
      if (*holds)
        return take(step, tested);
    }
    forget_other_branches(step, branches.size());
    finish_step_with_text(step, {"null"});
  }

  void check_call(const active_step& step) const override {
    for (std::uint32_t index = 0; index < branches.size(); ++index) {
      const auto holds = holds_already(conditions[index], step.data());
      if (holds == true)
        check_calls_in(step, index);
      if (holds != false)
        return;
    }
  }

  /// A retry goes on in it, whatever the conditions give by now, or both branches would have acted.
  [[nodiscard]] std::optional<std::uint32_t> branch_that_wrote(const active_step& step) const {
    const auto& id = step.record().goes_on_in;
    for (std::uint32_t index = 0; index < branches.size() && !id.empty(); ++index)
      if (std::ranges::count(branches[index].steps, id, &reeve::step::id) > 0)
        return index;
    return std::nullopt;
  }

  /// A retry may have brought along the steps of a branch that it does not take.
  void forget_other_branches(const active_step& step, std::size_t taken) const {
    for (std::size_t index = 0; index < branches.size() && step.run.record.retry_of; ++index)
      for (const auto& inner : branches[index].steps)
        if (auto address = fmt::format("{}.{}", step.address(), inner.id);
            index != taken && step.run.find_step(address))
          step.run.put_step(address, {.status = step_status::skipped, .started_at = step.time()});
  }

  void take(const active_step& step, std::uint32_t index) const {
    forget_other_branches(step, index);
    note_branch(step, std::to_string(index + 1), branches[index].steps);
    open_list(step, index);
  }

  void on_inner_end(const active_step& step, cursor& inner,
                    const std::optional<run_error>& error) const override {
    auto output = last_output_of(step.run, inner);
    close_list(step, inner);
    if (error)
      step_failed(step, *error);
    else
      finish_step_with_text(step, std::move(output));
  }
};

step_kind_ptr read_choose(const reading::field& source, const reading::step_position& at) {
  auto made = std::make_shared<choose_step>();
  const auto elements = source.elements();
  if (source.value().is_array() && elements.empty())
    source.refuse("a `choose` needs at least one branch, such as `{if: ..., steps: [...]}`");
  for (const auto& element : elements) {
    reading::object_reader keys{element};
    const auto number = made->branches.size();
    const auto test = keys.get("if");
    if (!test && keys.is_object() && number + 1 < elements.size())
      element.refuse("only the last branch may lack an `if`, since none after it could ever run");
    made->conditions.push_back(
        read_condition(test, at.sees(), fmt::format("{}.if.{}", at.id, number)));
    made->branches.push_back(
        {fmt::format("choose[{}].steps", number), read_nested_steps(keys.require("steps"), at)});
    set_standing(made->branches.back().steps, at, reading::step_standing::in_other_branch);
    keys.misplaced("else",
                   "is not needed: a last branch with `steps` and no `if` is taken if no other is");
    keys.finish();
  }
  for (const auto& branch : made->branches)
    set_standing(branch.steps, at, reading::step_standing::finished);
  return made;
}

std::vector<const json::value*> find_choices(const json::value& source) {
  std::vector<const json::value*> lists;
  if (source.is_array())
    for (const auto& branch : source.get_array())
      lists.push_back(member(branch, "steps"));
  return lists;
}

} // namespace

const step_reader choose_reader{.key = "choose", .read = read_choose, .find_lists = find_choices};

} // namespace reeve
