#include "runtime/steps/agent/repeated_writes.hpp"

#include "runtime/base/object_writer.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/run/action_pipeline.hpp"
#include "runtime/run/call_digest.hpp"
#include "runtime/run/step_endings.hpp"
#include "runtime/steps/agent/tool_calls.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

/// What an agent has done about one write. Each is a row, so the run's header does not grow.
struct write_history {
  std::string made_by;            ///< The address of the last call that may have made it.
  std::string taken_by;           ///< That of a later one, whose end has not been looked at.
  std::uint64_t told_in_turn = 0; ///< When the model was first told of `made_by`; zero if never.
};

write_history load_history(transaction& rows, const std::string& key) {
  const auto stored = stored_json(load<std::string>(rows, key).value_or("{}"));
  return {std::string{text_member(stored, "made_by")}, std::string{text_member(stored, "taken_by")},
          static_cast<std::uint64_t>(integer_member(stored, "told_in_turn").value_or(0))};
}

void store_history(transaction& rows, std::string key, const write_history& history) {
  rows.put(std::move(key), object_writer{}
                               .text("made_by", history.made_by)
                               .text("taken_by", history.taken_by)
                               .number("told_in_turn", history.told_in_turn)
                               .finish());
}

void tell_model(const active_step& call, const std::string& made_by) {
  const bool is_sure = !call.run.find_step(made_by).value().outcome_unknown;
  const auto picked = call_of(call);
  call.run.warn(caller_of(call).address(),
                fmt::format("the model repeated a call of {}.{}, which was not sent again",
                            picked.connector == automation_tools ? "automation" : picked.connector,
                            picked.tool));
  skip_step(call, fmt::format("this write {} made, with the same arguments. Go on from there. Only "
                              "if the task needs it twice, call it again, and a person will be "
                              "asked.",
                              is_sure ? "was already" : "may already have been"));
}

} // namespace

repetition check_for_repetition(const active_step& step, const action& planned) {
  // Further attempts, pages and redirects belong to a call that has passed here.
  if (!step.at.tool || step.at.tool->in_sandbox || planned.facts.classed_as < action_class::write ||
      step.record().attempts > 0)
    return repetition::none;
  auto& run = step.run;
  const auto agent = caller_of(step);
  const auto key = agent.key(keys::run_part::piece) + digest_of_call(planned);
  auto history = load_history(run.ctx.rows, key);
  if (!history.taken_by.empty() && history.taken_by != step.address()) {
    const auto other = run.find_step(history.taken_by).value();
    if (!other.ended_at) {
      step.at.step.phase = step_phase::in_line;
      return repetition::dealt_with;
    }
    if (other.wrote)
      history = {.made_by = history.taken_by};
  }
  const auto turn = agent.at.step.agent.value().turns;
  const bool is_made = !history.made_by.empty();
  // Being told in this same turn does not count, since the model has not read that yet.
  const bool must_tell = is_made && (history.told_in_turn == 0 || history.told_in_turn == turn);
  history.taken_by = must_tell ? "" : step.address();
  if (must_tell)
    history.told_in_turn = turn;
  store_history(run.ctx.rows, key, history);
  if (!must_tell)
    return is_made ? repetition::insisted_on : repetition::none;
  tell_model(step, history.made_by);
  return repetition::dealt_with;
}

} // namespace reeve
