#include "runtime/workspace/decide.hpp"

#include "runtime/workspace/workspace_turn.hpp"

#include <algorithm>

namespace reeve {

void decide(turn& now, workspace_id workspace, const workspace_command& command) {
  std::visit(overloaded{[&](const remember_answer& kept) {
                          now.reply =
                              kept.given.value_or(answer{.status = remember_answer::unanswered});
                        },
                        [&](const auto& inner) {
                          handle(workspace_turn{now, workspace}, inner);
                        }},
             command);
  const auto& written = now.rows.batch().rows;
  if (std::any_of(written.begin(), written.end(),
                  [](const auto& row) { return directory::caches(row.first); }))
    now.effects.emplace(now.effects.begin(), effects::workspace_changed{});
}

} // namespace reeve
