#include "runtime/model/step_kind.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

namespace reeve {
namespace {

// NOLINTNEXTLINE(misc-no-recursion): as deep as the definition nests.
void visit_list(std::span<const step> steps, const std::string& list_path,
                const step_visitor& visit) {
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const auto path = fmt::format("{}[{}]", list_path, index);
    visit(steps[index], path);
    for (const auto& list : steps[index].kind->lists())
      visit_list(list.steps,
                 list.path.empty() ? steps[index].id : fmt::format("{}.{}", path, list.path),
                 visit);
  }
}

} // namespace

const std::vector<step>& step_kind::list_for(std::uint32_t index) const {
  const auto all = lists();
  if (index >= all.size())
    throw std::out_of_range{"a cursor is in a list that its step does not have"};
  return all[index].steps;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the definition nests.
const step* first_step_where(std::span<const step> steps,
                             const std::function<bool(const step&)>& test) {
  for (const auto& one : steps) {
    if (test(one))
      return &one;
    for (const auto& list : one.kind->lists())
      if (const auto* found = first_step_where(list.steps, test))
        return found;
  }
  return nullptr;
}

void for_each_step(std::span<const step> steps, const step_visitor& visit) {
  visit_list(steps, "steps", visit);
}

wait_length fixed_wait_of(std::span<const step> steps) {
  wait_length certain{};
  wait_length longest_conditional{};
  for (const auto& one : steps) {
    auto length = one.kind->fixed_wait();
    if (one.timeout)
      length = std::min<wait_length>(length, *one.timeout);
    if (one.condition)
      longest_conditional = std::max(longest_conditional, length);
    else
      certain += length;
  }
  return certain + longest_conditional;
}

} // namespace reeve
