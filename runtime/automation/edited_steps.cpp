#include "runtime/automation/edited_steps.hpp"

#include "runtime/base/text.hpp"

#include <algorithm>
#include <ranges>

namespace reeve {
namespace {

bool uses_sandbox(const step& spec) {
  const auto* action = std::get_if<action_step>(&spec.kind);
  const auto* agent = std::get_if<agent_step>(&spec.kind);
  return std::holds_alternative<shell_step>(spec.kind) ||
         (action != nullptr && action->connector == sandbox_name) ||
         (agent != nullptr &&
          std::ranges::count(agent->tools, sandbox_name, &tool_grant::connector) > 0);
}

/// Whether the step is a `wait` that would wait for the same again, whatever the steps before gave.
bool is_fixed_wait(const step& spec) {
  const auto* wait = std::get_if<wait_step>(&spec.kind);
  const auto is_fixed = [](const std::optional<text_template>& time) {
    return !time || time->holes().empty();
  };
  return wait != nullptr && !spec.condition && !spec.approval && is_fixed(wait->span) &&
         is_fixed(wait->until);
}

/// Adds the id of each step, nested ones too, whose member `trait` equals `value`.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the definition nests.
void add_ids_with(std::set<std::string>& ids, const std::vector<step>& list,
                  std::string step::*trait, const std::string& value) {
  for (const auto& one : list) {
    if (one.*trait == value)
      ids.insert(one.id);
    if (const auto* each = std::get_if<each_step>(&one.kind))
      add_ids_with(ids, each->steps, trait, value);
  }
}

class redo_planner {
public:
  redo_planner(const steps_by_address& steps, const automation_definition& earlier)
      : steps_(&steps), earlier_(&earlier) {}

  /// `prefix` is the address of the list: empty, or such as `loop[2].`.
  // NOLINTNEXTLINE(misc-no-recursion): as deep as the definition nests.
  void plan(const std::vector<step>& list, const std::string& prefix) {
    auto first = list.end();
    for (auto one = list.begin(); one != list.end(); ++one) {
      if (has_left_traces(prefix + one->id))
        first = list.end();
      else if (first == list.end() && row_of(prefix + one->id).is_outdated)
        first = one;
    }
    for (auto one = list.begin(); one != list.end(); ++one) {
      const auto address = prefix + one->id;
      const auto& row = row_of(address);
      const auto* each = std::get_if<each_step>(&one->kind);
      // The time has passed, or the event has come, and will not again.
      const bool has_waited =
          is_fixed_wait(*one) && row.status == step_status::succeeded && !row.is_outdated;
      if (one >= first && !has_waited)
        redo.insert(address);
      else if (each != nullptr && !row.passed)
        for (const auto& item : items_of(address))
          plan(each->steps, item);
    }
  }

  std::set<std::string> redo;

private:
  [[nodiscard]] const step_record& row_of(const std::string& address) const {
    static const step_record none;
    const auto found = steps_->find(address);
    return found == steps_->end() ? none : found->second;
  }

  [[nodiscard]] auto rows_within(const std::string& address) const {
    constexpr char after_bracket = '[' + 1;
    return std::ranges::subrange{steps_->lower_bound(address + '['),
                                 steps_->lower_bound(address + after_bracket)};
  }

  [[nodiscard]] std::set<std::string> items_of(const std::string& address) const {
    std::set<std::string> prefixes;
    for (const auto& [inner, row] : rows_within(address))
      prefixes.insert(inner.substr(0, inner.find('.', address.size()) + 1));
    return prefixes;
  }

  [[nodiscard]] bool may_have_changed_files(const std::string& address) const {
    const auto* spec = step_at(*earlier_, address);
    const auto& row = row_of(address);
    return row.passed && row.status != step_status::skipped && spec != nullptr &&
           uses_sandbox(*spec);
  }

  /// Whether a service or the run's files may hold something of the step.
  [[nodiscard]] bool has_left_traces(const std::string& address) const {
    return row_of(address).may_have_written() || may_have_changed_files(address) ||
           std::ranges::any_of(rows_within(address), [this](const auto& inner) {
             return inner.second.may_have_written() || may_have_changed_files(inner.first);
           });
  }

  const steps_by_address* steps_;
  const automation_definition* earlier_;
};

} // namespace

std::vector<std::string> ids_in(std::string_view address) {
  std::vector<std::string> ids;
  for (const auto part : split(address, '.'))
    ids.emplace_back(part.substr(0, part.find('[')));
  return ids;
}

const step* step_at(const automation_definition& definition, std::string_view address) {
  const auto* steps = &definition.steps;
  const step* found = nullptr;
  for (const auto& id : ids_in(address)) {
    if (steps == nullptr)
      return nullptr;
    const auto place = std::ranges::find(*steps, id, &step::id);
    if (place == steps->end())
      return nullptr;
    found = &*place;
    const auto* each = std::get_if<each_step>(&found->kind);
    steps = each != nullptr ? &each->steps : nullptr;
  }
  return found;
}

bool has_moved(std::string_view address, const automation_definition& earlier,
               const automation_definition& today) {
  const auto* before = step_at(earlier, address);
  const auto* after = step_at(today, address);
  if (before == nullptr || after == nullptr)
    return after == nullptr;
  const auto is_now_elsewhere = [&](std::string step::*trait) {
    const auto& value = before->*trait;
    if (value.empty() || value == after->*trait)
      return false;
    std::set<std::string> had_it;
    std::set<std::string> has_it;
    add_ids_with(had_it, earlier.steps, trait, value);
    add_ids_with(has_it, today.steps, trait, value);
    return !std::ranges::includes(had_it, has_it);
  };
  return is_now_elsewhere(&step::digest) || is_now_elsewhere(&step::target);
}

void mark_edited(steps_by_address& steps, const automation_definition& earlier,
                 const automation_definition& today) {
  for (auto& [address, row] : steps) {
    const auto* before = step_at(earlier, address);
    const auto* after = step_at(today, address);
    // A removed step may come back in a later retry, after the steps that it used have changed.
    row.is_outdated |=
        row.passed && (before == nullptr || after == nullptr || before->digest != after->digest);
  }
}

std::set<std::string> outdated_steps_to_redo(const steps_by_address& steps,
                                             const automation_definition& earlier,
                                             const automation_definition& today) {
  redo_planner planner{steps, earlier};
  planner.plan(today.steps, {});
  return std::move(planner.redo);
}

} // namespace reeve
