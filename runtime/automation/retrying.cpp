#include "runtime/automation/retrying.hpp"

#include "runtime/automation/starting.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/run/run_state.hpp"
#include "runtime/views/runs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace reeve {
namespace {

using keys::run_part;
using step_rows = std::vector<std::pair<std::string, step_record>>;

/// The ids of `from_step` and of the top-level steps after it. None if there is no such step.
std::optional<std::set<std::string>> steps_to_redo(const automation_definition& definition,
                                                   const std::string& from_step) {
  std::set<std::string> ids;
  for (const auto& one : definition.steps)
    if (one.id == from_step || !ids.empty())
      ids.insert(one.id);
  return ids.empty() && !from_step.empty() ? std::nullopt : std::optional{ids};
}

/// The rows that the new run starts with, or the address of a finished write that it would repeat.
result<step_rows, std::string> carry_over(transaction& rows, const retry_run& command,
                                          const run_record& run, const std::set<std::string>& redo,
                                          bool rehearsal) {
  const auto prefix = keys::part(command.run, run_part::step);
  step_rows carried;
  for (const auto& [key, value] :
       rows.scan({key_range::with_prefix(prefix), 2 * limits::steps_in_run})) {
    auto address = key.substr(prefix.size());
    auto step = decode<step_record>(value);
    const bool is_redone = redo.contains(address.substr(0, address.find('[')));
    // An agent begins its conversation anew, so nothing keeps it from making its calls again.
    const bool repeats = step.wrote && (step.passed ? is_redone : step.is_agent);
    if (repeats && !command.repeat_writes && !rehearsal)
      return address;
    if (address == output_row_address || is_tool_call(address) || (step.passed && is_redone))
      continue;
    if (!step.passed)
      step = {.status = step_status::carried_over,
              .key_run = step.key_run.value_or(command.run),
              .items_digest = is_redone ? "" : step.items_digest,
              .key_seed = step.key_run ? step.key_seed : run.key_seed};
    step.cost = 0;
    carried.emplace_back(std::move(address), std::move(step));
  }
  return carried;
}

std::optional<std::string> why_not(transaction& rows, const run_record& run,
                                   const retry_run& command) {
  if (run.id.role() != run_role::work)
    return "A check or a reply cannot be retried; ask for a new one.";
  if (!has_ended(run.status))
    return fmt::format("This run is {}; only one that has ended can be retried.",
                       name_of(run.status));
  if (run.status == run_status::succeeded && command.from_step.empty())
    return "This run succeeded, so nothing is left to do. Give `from_step` (`--from-step`) to "
           "run a part again.";
  if (command.only_first_retry && rows.get(keys::part(run.id, run_part::retried_as)))
    return "This run has already been retried.";
  return std::nullopt;
}

} // namespace

void retry(automation_turn& automation, const retry_run& command) {
  auto& now = automation.now;
  const auto run = load<run_record>(now.rows, keys::run(command.run));
  if (!run)
    return now.refuse(404, no_such("run", to_string(command.run)));
  if (auto reason = why_not(now.rows, *run, command))
    return now.refuse(409, *std::move(reason));
  const auto redo = steps_to_redo(automation.definition(), command.from_step);
  if (!redo)
    return now.refuse(
        422, "The run cannot be retried from that step.",
        {{"from_step", fmt::format("there is no top-level step \"{}\"", command.from_step)}});
  // What a rehearsal finished never really happened, and a rehearsal may not touch real files.
  const bool rehearsal = command.rehearsal || run->rehearsal;
  auto carried = carry_over(now.rows, command, *run, *redo, rehearsal);
  if (!carried)
    return now.refuse(409, fmt::format("That would repeat the finished write {}. Give "
                                       "`repeat_writes: true` (`--repeat-writes`) if that is what "
                                       "you want.",
                                       carried.error()));
  // A member could otherwise read hidden values, by saving a version that sends them out.
  if (run->version != automation.record.version && !automation.version().by_admin)
    for (auto& [address, step] : *carried)
      for (auto* sealed : {&step.sealed_output, &step.sealed_comment})
        if (!sealed->empty())
          *sealed = withheld_seal;

  const auto stored =
      load_existing<payload_record>(now.rows, keys::part(run->id, run_part::payload));
  run_request again{run->trigger, stored,  decode_stored(stored.body),
                    rehearsal,    run->id, *std::move(carried)};
  if (rehearsal == run->rehearsal) {
    again.sandbox_of = run->sandbox_of;
    // One that was never let in tries whichever thread the definition names today.
    if (run->thread && run->thread->entry != 0)
      again.thread = {.id = run->thread->id, .continues = run->thread->continues};
  }
  const auto made = make_run_and_answer(automation, std::move(again));
  if (!made || rehearsal != run->rehearsal)
    return;
  now.rows.put(keys::part(run->id, run_part::retried_as), *made);
  now.audit(run->workspace, "run.retried", to_string(run->id));
}

} // namespace reeve
