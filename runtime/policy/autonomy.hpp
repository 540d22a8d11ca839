#pragma once

#include "runtime/policy/action_class.hpp"

namespace reeve {

/// `swayable` is for an action that an agent picked in a run fed by outside data.
constexpr autonomy_level level_for(const autonomy_rules& rules, action_class harm, bool swayable) {
  const bool asks_by_default =
      harm >= action_class::destructive || (harm == action_class::write && swayable);
  return rules.levels.at(static_cast<std::size_t>(harm))
      .value_or(asks_by_default ? autonomy_level::ask : autonomy_level::automatic);
}

constexpr std::string_view name_of(autonomy_level level) {
  return autonomy_level_names.at(static_cast<std::size_t>(level));
}

} // namespace reeve
