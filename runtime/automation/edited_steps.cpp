#include "runtime/automation/edited_steps.hpp"

#include "runtime/base/text.hpp"
#include "runtime/model/step_kind.hpp"

#include <algorithm>
#include <ranges>

namespace reeve {
namespace {

/// The id of each step, nested ones too, whose member `trait` equals `value`.
std::set<std::string> ids_with(const std::vector<step>& steps, std::string step::*trait,
                               const std::string& value) {
  std::set<std::string> ids;
  for_each_step(steps, [&](const step& one, const std::string& /*path*/) {
    if (one.*trait == value)
      ids.insert(one.id);
  });
  return ids;
}

const step* step_with_id(const std::vector<step>& steps, std::string_view id) {
  const auto found = std::ranges::find(steps, id, &step::id);
  return found == steps.end() ? nullptr : &*found;
}

const step* inner_step_with_id(const step& outer, std::string_view id) {
  for (const auto& list : outer.kind->lists())
    if (const auto* found = step_with_id(list.steps, id))
      return found;
  return nullptr;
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
      if (one >= first && !has_waited(*one, row))
        redo.insert(address);
      else if (!row.passed)
        for (const auto& inner : one->kind->lists())
          for (const auto& item : items_of(address))
            plan(inner.steps, item);
    }
  }

  std::set<std::string> redo;

private:
  [[nodiscard]] const step_record& row_of(const std::string& address) const {
    static const step_record none;
    const auto found = steps_->find(address);
    return found == steps_->end() ? none : found->second;
  }

  using row_range = std::ranges::subrange<steps_by_address::const_iterator>;

  /// Those of its items or rounds, or else those of its branches.
  [[nodiscard]] row_range rows_within(const std::string& address) const {
    const auto after = [&](char mark) {
      return row_range{steps_->lower_bound(address + mark),
                       steps_->lower_bound(address + static_cast<char>(mark + 1))};
    };
    return after('[').empty() ? after('.') : after('[');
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
           spec->kind->traits().uses_sandbox;
  }

  /// Whether the step may have changed an outside service, state or the run's files.
  [[nodiscard]] bool has_left_traces(const std::string& address) const {
    return row_of(address).may_have_written() || row_of(address).has_left_mark ||
           may_have_changed_files(address) ||
           std::ranges::any_of(rows_within(address), [this](const auto& inner) {
             return inner.second.may_have_written() || inner.second.has_left_mark ||
                    may_have_changed_files(inner.first);
           });
  }

  const steps_by_address* steps_;
  const automation_definition* earlier_;
};

} // namespace

bool has_waited(const step& spec, const step_record& row) {
  return spec.kind->traits().is_fixed_wait && !spec.condition && !spec.approval &&
         row.status == step_status::succeeded && !row.is_outdated;
}

std::vector<std::string> ids_in(std::string_view address) {
  std::vector<std::string> ids;
  for (const auto part : split(address, '.'))
    ids.emplace_back(part.substr(0, part.find('[')));
  return ids;
}

std::vector<std::string> outer_addresses(std::string_view address) {
  std::vector<std::string> outers;
  for (auto dot = address.find('.'); dot != std::string_view::npos;
       dot = address.find('.', dot + 1))
    outers.emplace_back(address.substr(0, address[dot - 1] == ']' ? address.rfind('[', dot) : dot));
  return outers;
}

const step* step_at(const automation_definition& definition, std::string_view address) {
  const step* found = nullptr;
  for (const auto& id : ids_in(address)) {
    found = found == nullptr ? step_with_id(definition.steps, id) : inner_step_with_id(*found, id);
    if (found == nullptr)
      break;
  }
  return found;
}

bool has_moved(std::string_view address, const automation_definition& earlier,
               const automation_definition& today) {
  const auto* before = step_at(earlier, address);
  const auto* after = step_at(today, address);
  if (before == nullptr || after == nullptr)
    return after == nullptr;
  // An `each` that has become a `choose`, say, gives its steps other addresses.
  for (const auto& outer : outer_addresses(address))
    if (step_at(earlier, outer)->kind_name != step_at(today, outer)->kind_name)
      return true;
  const auto is_now_elsewhere = [&](std::string step::*trait) {
    const auto& value = before->*trait;
    if (value.empty() || value == after->*trait)
      return false;
    return !std::ranges::includes(ids_with(earlier.steps, trait, value),
                                  ids_with(today.steps, trait, value));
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
