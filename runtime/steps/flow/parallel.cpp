#include "runtime/steps/flow/parallel.hpp"

#include "runtime/definition/source_text.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/run/approvals.hpp"
#include "runtime/run/nested_lists.hpp"
#include "runtime/run/runnable_step.hpp"
#include "runtime/run/step_endings.hpp"
#include "runtime/run/withheld_values.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

struct parallel_step final : runnable_step {
  std::vector<step_list> branches;
  std::vector<std::string> names; ///< One for each branch.

  [[nodiscard]] std::span<const step_list> lists() const override { return branches; }

  [[nodiscard]] wait_length fixed_wait() const override {
    wait_length longest{};
    for (const auto& branch : branches)
      longest = std::max(longest, fixed_wait_of(branch.steps));
    return longest;
  }

  void begin(const active_step& step) const override {
    if (!step.at.step.loop && !is_cleared(step, "parallel"))
      return;
    auto& loop = step.at.step.loop ? *step.at.step.loop
                                   : open_loop(step, static_cast<std::uint32_t>(branches.size()));
    for (; !loop.failure && loop.started < loop.total && has_room_for_list(step); ++loop.started) {
      note_branch(step, names[loop.started], branches[loop.started].steps);
      open_list(step, loop.started);
    }
    if (loop.open > 0)
      step.at.step.phase = step_phase::looping;
    else if (loop.failure)
      step_failed(step, *loop.failure);
    else
      finish(step);
  }

  void on_inner_end(const active_step& step, cursor& inner,
                    const std::optional<run_error>& error) const override {
    auto [output, sealed] = last_output_of(step.run, inner);
    step.run.ctx.rows.put(
        step.key(keys::run_part::item_result, inner.nest.back().index),
        item_result{.output = std::move(output), .sealed_output = std::move(sealed)});
    close_list(step, inner);
    auto& failure = step.at.step.loop.value().failure;
    if (!error || (failure && !is_refusal(error->cause)))
      return;
    failure = error;
    halt_lists(step);
  }

  void check_call(const active_step& step) const override {
    for (std::uint32_t index = 0; index < branches.size(); ++index)
      check_calls_in(step, index);
  }

  /// The branches' outputs are joined as text, so large ones are not read unless they hide a part.
  void finish(const active_step& step) const {
    auto& run = step.run;
    std::vector<item_result> results;
    results.reserve(branches.size());
    for (std::uint32_t index = 0; index < branches.size(); ++index)
      results.push_back(
          load_existing<item_result>(run.ctx.rows, step.key(keys::run_part::item_result, index)));
    std::vector<large_text> parts;
    for (std::size_t index = 0; index < results.size(); ++index) {
      parts.emplace_back(
          fmt::format("{}{}:", index == 0 ? '{' : ',', to_json(json::value(names[index]))));
      parts.push_back(results[index].output);
    }
    parts.emplace_back("}");
    finish_step_with_text(step, {large_text::join(parts), seal(run, results)});
  }

  [[nodiscard]] large_text seal(run_state& run, const std::vector<item_result>& results) const {
    if (std::ranges::all_of(results, &large_text::empty, &item_result::sealed_output))
      return {};
    json::object whole;
    for (std::size_t index = 0; index < results.size(); ++index) {
      const auto& sealed = results[index].sealed_output;
      if (is_withheld(sealed.head()))
        return std::string{withheld_seal};
      whole[names[index]] = sealed.empty() ? stored_json(run.ctx.rows, results[index].output)
                                           : run.secrets.open_output(sealed);
    }
    return run.ctx.node.sealer().seal(to_json(std::move(whole)));
  }
};

step_kind_ptr read_parallel(const reading::field& source, const reading::step_position& at) {
  auto made = std::make_shared<parallel_step>();
  if (!source.value().is_object() || source.value().get_object().empty()) {
    source.refuse("`parallel` takes a name and a list of steps for each branch, as in "
                  "`{prices: [...], stock: [...]}`");
    return made;
  }
  auto inside = at;
  inside.concurrent_in = "parallel";
  for (const auto& [name, steps] : source.members()) {
    std::string place = "parallel";
    reading::append_key(place, name);
    made->names.emplace_back(name);
    made->branches.push_back({std::move(place), read_nested_steps(steps, inside)});
    set_standing(made->branches.back().steps, at, reading::step_standing::in_other_branch);
  }
  if (made->branches.empty())
    source.refuse("a `parallel` needs at least one branch with steps");
  for (const auto& branch : made->branches)
    set_standing(branch.steps, at, reading::step_standing::finished);
  return made;
}

std::vector<const json::value*> find_branches(const json::value& source) {
  std::vector<const json::value*> lists;
  if (source.is_object())
    for (const auto& branch : source.get_object())
      lists.push_back(&branch.value());
  return lists;
}

} // namespace

const step_reader parallel_reader{
    .key = "parallel", .read = read_parallel, .find_lists = find_branches};

} // namespace reeve
