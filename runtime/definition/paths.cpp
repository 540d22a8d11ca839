#include "runtime/definition/paths.hpp"

#include "runtime/base/text.hpp"
#include "runtime/definition/source_text.hpp"

#include <fmt/core.h>

namespace reeve::reading {
namespace {

constexpr std::array<std::string_view, 1> poll_fields{"since"};
constexpr std::array<std::string_view, 3> run_fields{"id", "url", "error"};
constexpr auto trigger_fields =
    std::to_array<std::string_view>({"type", "time", "event", "query", "delivery_id", "headers",
                                     "burst", "member", "visitor", "method"});

/// Why the segment at `position` is none of `fields`; empty if it is one, or the path ends before.
std::string field_fault(const path& wanted, std::size_t position, words fields) {
  if (wanted.segments.size() <= position || contains(fields, wanted.name_at(position)))
    return {};
  return fmt::format("{} names no known field; {}", quote(wanted.to_string()),
                     suggest(wanted.name_at(position), fields));
}

std::string unknown_step_fault(std::string_view id, const step_standings& steps) {
  std::vector<std::string_view> visible;
  for (const auto& [other, standing] : steps)
    if (standing == step_standing::finished)
      visible.emplace_back(other);
  return fmt::format("there is no step {}; {}", quote(id),
                     visible.empty() ? "no step comes before this one" : suggest(id, visible));
}

std::string step_fault(const path& wanted, const visibility& sees) {
  const auto& steps = *sees.steps;
  const auto id = wanted.name_at(1);
  const bool is_of_items = wanted.name_at(2) == "items" || wanted.name_at(2) == "left_out";
  if (is_of_items && id == sees.items_of)
    return {};
  if (id.empty())
    return "name one step, as in `steps.ID.output`";
  const auto found = steps.find(id);
  if (found == steps.end())
    return unknown_step_fault(id, steps);
  switch (found->second) {
  case step_standing::later:
    return fmt::format("the step {} comes later; only earlier steps can be used", quote(id));
  case step_standing::around:
    if (is_of_items || wanted.name_at(2) == "approval")
      return {};
    [[fallthrough]];
  case step_standing::open:
    return fmt::format("the step {} has not finished here; only earlier steps can be used",
                       quote(id));
  case step_standing::inside_finished_each:
    return fmt::format("the step {} is inside an `each`; use the output of that `each` instead",
                       quote(id));
  case step_standing::in_other_branch:
    return fmt::format("the step {} is in another branch, so it can be used only after both",
                       quote(id));
  case step_standing::finished:
    break;
  }
  return field_fault(wanted, 2, step_fields);
}

std::string root_fault(std::string_view root, const visibility& sees) {
  if (sees.steps != nullptr && sees.steps->contains(root))
    return fmt::format("unknown name {}; did you mean `steps.{}`?", quote(root), root);
  if (closest_word(shorten(root, 80), path_roots))
    return fmt::format("unknown name {}; {}", quote(root), suggest(root, path_roots));
  return fmt::format("unknown name {}; a path starts with stimulus, trigger, run or steps, so for "
                     "the trigger's data write {}",
                     quote(root), quote(fmt::format("stimulus.{}", root)));
}

std::string poll_fault(const path& wanted, const visibility& sees) {
  const auto root = wanted.name_at(0);
  if (root == poll_root && !sees.in_each)
    return field_fault(wanted, 1, poll_fields);
  if (root == "vars" || (root == "item" && sees.in_each))
    return {};
  return fmt::format("`{}` does not exist here; {}", root,
                     sees.in_each ? "a poll's `id` is made from `item`, as in \"{{ item.id }}\""
                                  : "a poll's read can use `poll.since` and `vars`");
}

} // namespace

std::string path_fault(const path& wanted, const visibility& sees) {
  const auto root = wanted.name_at(0);
  if (sees.only_secrets)
    return "a template in a connector can name only a secret, as in {{ secrets.NAME }}";
  if (sees.in_poll && root != "secrets")
    return poll_fault(wanted, sees);
  if (!contains(path_roots, root))
    return root_fault(root, sees);
  if (root == "stimulus" || root == "trigger")
    return {};
  if (root == "secrets")
    return "a secret can be used only in a credential field, in `shell.env`, or in the url, "
           "headers, query or body of an `http` step";
  if (sees.steps == nullptr)
    return fmt::format("`{}` does not exist yet here; use `stimulus` or `trigger`", root);
  if (root == "vars")
    return {};
  if (root == "run" && wanted.name_at(1) == "error" && !sees.after_failure)
    return "`run.error` exists only in the steps of `on_failure`";
  if (root == "run")
    return field_fault(wanted, 1, run_fields);
  if (root == "steps")
    return step_fault(wanted, sees);
  return sees.in_each ? "" : fmt::format("`{}` exists only in the steps of an `each`", root);
}

void check_path(const field& source, const path& wanted, const visibility& sees) {
  if (auto message = path_fault(wanted, sees); !message.empty())
    source.refuse(std::move(message));
  if (wanted.name_at(0) != "trigger")
    return;
  if (auto message = field_fault(wanted, 1, trigger_fields); !message.empty())
    source.warn(std::move(message));
}

void refer_to_variable(const field& source, const path& wanted) {
  if (wanted.name_at(0) == "vars" && !wanted.name_at(1).empty())
    source.refer_to(reference::kind::variable, wanted.name_at(1));
}

} // namespace reeve::reading
