#pragma once

#include "runtime/policy/action_class.hpp"

#include <algorithm>

namespace reeve {

/// `swayable` is for an action that an agent picked in a run fed by outside data.
constexpr autonomy_level level_for(const autonomy_rules& rules, action_class harm, bool swayable) {
  const bool asks_by_default =
      harm >= action_class::destructive || (harm == action_class::write && swayable);
  return rules.levels.at(static_cast<std::size_t>(harm))
      .value_or(asks_by_default ? autonomy_level::ask : autonomy_level::automatic);
}

/// The least that the workspace holds that class to.
constexpr autonomy_level floor_for(const autonomy_rules& floor, action_class harm) {
  return floor.levels.at(static_cast<std::size_t>(harm)).value_or(autonomy_level::automatic);
}

/// Whether `rules` put `payment` or `destructive` below `ask`, which takes an admin's word.
constexpr bool takes_admins_word(const autonomy_rules& rules, action_class harm) {
  return harm >= action_class::destructive && level_for(rules, harm, false) < autonomy_level::ask;
}

/// `level_for`, but no lower than the workspace, and whoever saved the rules, may put it.
constexpr autonomy_level level_in_force(const autonomy_rules& rules, bool by_admin,
                                        const autonomy_rules& floor, action_class harm,
                                        bool swayable) {
  const auto own = !by_admin && takes_admins_word(rules, harm) ? autonomy_level::ask
                                                               : level_for(rules, harm, swayable);
  return std::max(own, floor_for(floor, harm));
}

constexpr std::string_view name_of(autonomy_level level) {
  return autonomy_level_names.at(static_cast<std::size_t>(level));
}

} // namespace reeve
