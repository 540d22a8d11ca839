#include "runtime/workspace/loosening.hpp"

#include "runtime/base/money.hpp"
#include "runtime/base/object_writer.hpp"
#include "runtime/base/text.hpp"
#include "runtime/policy/autonomy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>

namespace reeve {
namespace {

constexpr std::size_t longest_rule = 200;

/// Null if it is absent.
const json::value& part(const json::value& whole, std::string_view key) {
  static const json::value absent;
  const auto* found = member(whole, key);
  return found != nullptr ? *found : absent;
}

std::span<const json::value> one_or_many(const json::value& given) {
  if (const auto* list = given.if_array())
    return {list->data(), list->size()};
  return {&given, given.is_null() ? 0U : 1U};
}

std::set<std::string> names_in(const json::value& given) {
  std::set<std::string> names;
  for (const auto& name : one_or_many(given))
    names.insert(to_lower(trim(to_display(name))));
  return names;
}

using steps_by_id = std::map<std::string, const json::value*>;

// NOLINTNEXTLINE(misc-no-recursion): as deep as the definition nests.
void gather_steps(const json::value& list, steps_by_id& into) {
  for (const auto& step : one_or_many(list)) {
    into.emplace(text_member(step, "id"), &step);
    for (const auto* kind : {"each", "repeat", "choose"})
      for (const auto& holder : one_or_many(part(step, kind)))
        gather_steps(part(holder, "steps"), into);
    if (const auto* branches = part(step, "parallel").if_object())
      for (const auto& branch : *branches)
        gather_steps(branch.value(), into);
  }
}

/// Nested ones too.
steps_by_id all_steps_of(const json::value& automation) {
  steps_by_id steps;
  gather_steps(part(automation, "steps"), steps);
  gather_steps(part(automation, "on_failure"), steps);
  return steps;
}

bool asks(const json::value& step) {
  const auto& approval = part(step, "approval");
  return !approval.is_null() && approval != json::value(false);
}

struct comparison {
  loosenings found;

  void add(std::string_view path, std::string_view what) {
    found.push_back(fmt::format("{}: {}", path, what));
  }

  /// `order` has the strictest last. What is absent counts as `usual`.
  void rank(std::string_view path, const json::value& before, const json::value& after,
            std::span<const std::string_view> order, std::string_view usual) {
    const auto name = [&](const json::value& given) {
      return given.is_null() ? std::string{usual} : to_display(given);
    };
    if (std::ranges::find(order, name(after)) < std::ranges::find(order, name(before)))
      add(path, fmt::format("{} to {}", name(before), name(after)));
  }

  void autonomy(const json::value& before, const json::value& after, bool is_floor) {
    for (std::size_t index = 0; index < action_class_names.size(); ++index) {
      const auto name = action_class_names.at(index);
      const auto classed_as = static_cast<action_class>(index);
      rank(fmt::format("autonomy.{}", name), part(part(before, "autonomy"), name),
           part(part(after, "autonomy"), name), autonomy_level_names,
           name_of(is_floor ? floor_for({}, classed_as) : level_for({}, classed_as, false)));
    }
  }

  void guardrails(const json::value& before, const json::value& after) {
    const auto kept = one_or_many(part(after, "guardrails"));
    for (const auto& rule : one_or_many(part(before, "guardrails")))
      if (std::ranges::none_of(kept, [&](const json::value& one) { return same_json(one, rule); }))
        add("guardrails", fmt::format("\"{}\" was removed or changed",
                                      shorten(text_member(rule, "rule"), longest_rule)));
  }

  /// Compares two caps. A value that is not an amount means that there is no cap.
  void cap(std::string_view path, const json::value& before, const json::value& after) {
    const auto old_cap = money_from_json(before);
    const auto new_cap = money_from_json(after);
    if (old_cap && (!new_cap || *new_cap > *old_cap))
      add(path, fmt::format("{} to {}", format_dollars(*old_cap),
                            new_cap ? format_dollars(*new_cap) : "none"));
  }

  /// Compares two allow lists, where any added entry loosens the control.
  void additions(std::string_view path, const json::value& before, const json::value& after) {
    auto added = names_in(after);
    for (const auto& name : names_in(before))
      added.erase(name);
    if (!added.empty())
      add(path, fmt::format("added {}", fmt::join(added, ", ")));
  }

  void approvers(std::string_view path, const json::value& before, const json::value& after) {
    if (one_or_many(before).empty())
      return;
    if (one_or_many(after).empty())
      add(path, "removed");
    else
      additions(path, before, after);
  }

  void approval(const std::string& path, const json::value& before, const json::value& after) {
    approvers(path + ".approvers", part(before, "approvers"), part(after, "approvers"));
    const auto quorum_of = [](const json::value& terms) {
      const auto* given = part(terms, "quorum").if_int64();
      return given != nullptr ? *given : 1;
    };
    if (quorum_of(after) < quorum_of(before))
      add(path + ".quorum", fmt::format("{} to {}", quorum_of(before), quorum_of(after)));
    const auto is_set = [](const json::value& terms, std::string_view key) {
      return part(terms, key) == json::value(true);
    };
    if (is_set(before, "exclude_starter") && !is_set(after, "exclude_starter"))
      add(path + ".exclude_starter", "removed");
    if (!is_set(before, "drop") && is_set(after, "drop"))
      add(path + ".drop", "added");
    additions(path + ".edit", part(before, "edit"), part(after, "edit"));
    additions(path + ".escalate.to", part(part(before, "escalate"), "to"),
              part(part(after, "escalate"), "to"));
  }

  void step(const std::string& id, const json::value& before, const json::value& after) {
    const auto path = fmt::format("steps.{}.approval", id);
    if (asks(before) && !asks(after)) {
      add(path, "removed");
    } else if (asks(before)) {
      approval(path, part(before, "approval"), part(after, "approval"));
      if (!part(after, "if").is_null() && part(after, "if") != part(before, "if"))
        add(path, "its `if` was added or changed");
    }
    if (const auto& request = part(after, "http"); !request.is_null())
      class_of_request(fmt::format("steps.{}.http.class", id), part(before, "http"), request);
  }

  void class_of_request(std::string_view path, const json::value& before,
                        const json::value& after) {
    const auto method = text_member(after, "method");
    rank(path, part(before, "class"), part(after, "class"), action_class_names,
         name_of(class_of_method(method.empty() ? "GET" : method)));
  }
};

} // namespace

loosenings loosened_in_automation(const json::value& before, const json::value& after) {
  comparison changes;
  changes.autonomy(before, after, false);
  changes.guardrails(before, after);
  for (const auto* key : {"cost_usd", "daily_usd"})
    changes.cap(fmt::format("budget.{}", key), part(part(before, "budget"), key),
                part(part(after, "budget"), key));
  auto old_steps = all_steps_of(before);
  auto new_steps = all_steps_of(after);
  const json::value absent;
  for (const auto& [id, step] : old_steps)
    new_steps.emplace(id, &absent);
  for (const auto& [id, step] : new_steps)
    changes.step(id, *old_steps.emplace(id, &absent).first->second, *step);
  return std::move(changes.found);
}

loosenings loosened_in_connector(const json::value& before, const json::value& after) {
  comparison changes;
  if (const auto& listed = part(before, "used_by"); !listed.is_null()) {
    if (part(after, "used_by").is_null())
      changes.add("used_by", "removed");
    else
      changes.additions("used_by", listed, part(after, "used_by"));
  }
  for (const auto& tool : one_or_many(part(after, "tools")))
    for (const auto& old_tool : one_or_many(part(before, "tools")))
      if (const auto name = text_member(tool, "name"); name == text_member(old_tool, "name"))
        changes.class_of_request(fmt::format("tools.{}.class", name), old_tool, tool);
  if (const auto* classes = part(before, "classes").if_object())
    for (const auto& [pattern, classed_as] : *classes)
      changes.rank(fmt::format("classes.{}", std::string_view{pattern}), classed_as,
                   part(part(after, "classes"), pattern), action_class_names, "write");
  return std::move(changes.found);
}

loosenings loosened_in_settings(const json::value& before, const json::value& after) {
  comparison changes;
  changes.autonomy(before, after, true);
  for (const auto name : action_class_names)
    changes.approvers(fmt::format("approvers.{}", name), part(part(before, "approvers"), name),
                      part(part(after, "approvers"), name));
  changes.guardrails(before, after);
  changes.cap("monthly_usd", part(before, "monthly_usd"), part(after, "monthly_usd"));
  return std::move(changes.found);
}

std::string with_loosened(std::string details, const loosenings& found) {
  if (found.empty())
    return details;
  return object_writer{std::move(details)}
      .raw("loosened", to_json(json::array(found.begin(), found.end())))
      .finish();
}

} // namespace reeve
