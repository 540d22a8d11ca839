#include "runtime/automation/retrying.hpp"

#include "runtime/api/runs.hpp"
#include "runtime/automation/carried_parts.hpp"
#include "runtime/automation/edited_steps.hpp"
#include "runtime/automation/starting.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"
#include "runtime/model/step_kind.hpp"
#include "runtime/run/run_state.hpp"
#include "runtime/run/withheld_values.hpp"

#include <fmt/format.h>

#include "runtime/records/sealed_payload.hpp"
#include "runtime/rows/scanning.hpp"
#include <algorithm>
#include <map>
#include <set>

namespace reeve {
namespace {

using keys::run_part;

/// The ids of `from_step` and of the top-level steps after it. None if there is no such step.
std::optional<std::set<std::string>> steps_to_redo(const automation_definition& definition,
                                                   const std::string& from_step) {
  std::set<std::string> ids;
  for (const auto& one : std::span{definition.steps}.first(definition.own_steps()))
    if (one.id == from_step || !ids.empty())
      ids.insert(one.id);
  return ids.empty() && !from_step.empty() ? std::nullopt : std::optional{ids};
}

/// Gives what a retry keeps of a step that it must run again: its idempotency key, how far it
/// had come, what approvers had changed, and whether its write may already have happened.
step_record unfinished(const step_record& step, const run_record& run, bool may_repeat) {
  step_record kept{.status = step_status::carried_over,
                   .key_run = step.key_run.value_or(run.id),
                   .items_digest = step.items_digest,
                   .key_seed = step.key_run ? step.key_seed : run.key_seed,
                   .rounds = step.rounds,
                   .sealed_edits = step.sealed_edits,
                   .child = step.child,
                   .input_digest = step.input_digest,
                   .has_left_mark = step.has_left_mark,
                   .settled_inputs = step.settled_inputs};
  kept.is_withholding = step.is_withholding;
  if (!step.items_digest.empty()) {
    kept.item_count = step.item_count;
    kept.batch = step.batch;
    kept.left_out = step.left_out;
    kept.has_item_notes = step.has_item_notes;
    kept.has_changed_items = step.has_changed_items;
  }
  if (!may_repeat && !step.is_agent) {
    kept.wrote = step.wrote;
    kept.outcome_unknown = step.outcome_unknown;
    kept.in_doubt = step.wrote || step.outcome_unknown;
    kept.request_digest = step.request_digest;
  }
  return kept;
}

/// Whether a step that can stop the run has lost the `if` by which it was skipped.
bool is_changed_guard(const step* before, const step* today) {
  if (today == nullptr || (!today->approval && !today->kind->traits().ends_run))
    return false;
  if (before == nullptr)
    return true;
  return before->condition && before->condition != today->condition;
}

/// The addresses of the writes that a retry could make again unasked.
struct repeats {
  std::vector<std::string> redone;
  std::vector<std::string> misplaced; ///< Today's version may have them under other addresses.
};

/// The items of one step share an entry, so that a long loop hides no other step.
std::string list_writes(const std::vector<std::string>& addresses) {
  constexpr std::size_t most_named = 10;
  std::map<std::vector<std::string>, std::vector<std::string_view>> by_step;
  for (const auto& address : addresses)
    by_step[ids_in(address)].emplace_back(address);
  std::vector<std::string> names;
  for (const auto& [ids, items] : by_step)
    if (names.size() < most_named)
      names.push_back(items.size() == 1
                          ? std::string{items.front()}
                          : fmt::format("{} (one of {} items)", items.front(), items.size()));
  if (by_step.size() == 1)
    return "a write of " + names.front();
  return fmt::format("writes of {} steps: {}{}", by_step.size(), fmt::join(names, ", "),
                     by_step.size() > most_named ? ", and others" : "");
}

std::string describe(const repeats& found, bool may_go_on) {
  std::string text;
  if (!found.redone.empty())
    text = fmt::format("That could repeat {}. ", list_writes(found.redone));
  if (!found.misplaced.empty())
    text += fmt::format("Steps have been renamed, moved or removed since the run, so a retry could "
                        "repeat {}. ",
                        list_writes(found.misplaced));
  text += "Give `repeat_writes: true` (`--repeat-writes`) if that is what you want.";
  if (may_go_on && found.misplaced.empty())
    text += " Without `from_step`, a retry does only what is unfinished.";
  return text;
}

steps_by_address load_steps(transaction& rows, const run_id& run) {
  const auto prefix = keys::part(run, run_part::step);
  steps_by_address steps;
  for_each_row(rows, key_range::with_prefix(prefix), [&](const row& stored) {
    auto address = stored.key.substr(prefix.size());
    // An agent's own row says whether any of its calls wrote.
    if (address != output_row_address && !is_tool_call(address))
      steps.emplace(std::move(address), decode<step_record>(stored.value));
  });
  return steps;
}

/// Tells each unfinished step around a write where that was.
void mark_ways_to_writes(step_rows& rows) {
  for (const auto& [address, step] : rows) {
    if (!step.may_have_written() && !step.child)
      continue;
    const auto ids = ids_in(address);
    const auto outers = outer_addresses(address);
    for (std::size_t depth = 0; depth < outers.size(); ++depth)
      if (const auto outer =
              std::ranges::lower_bound(rows, outers[depth], {}, &step_rows::value_type::first);
          outer != rows.end() && outer->first == outers[depth])
        outer->second.goes_on_in = ids.at(depth + 1);
  }
}

/// The rows that the new run starts with.
result<step_rows, repeats> carry_over(steps_by_address steps, const run_record& run,
                                      const automation_definition& earlier,
                                      const automation_definition& definition,
                                      const std::set<std::string>& redo, bool spares_waits,
                                      bool may_repeat) {
  step_rows carried;
  repeats found;
  for (auto& [address, step] : steps) {
    const auto* today = step_at(definition, address);
    const bool may_have_written = step.may_have_written();
    if (may_have_written && has_moved(address, earlier, definition)) {
      found.misplaced.push_back(address);
      continue;
    }
    const auto outers = outer_addresses(address);
    const auto redone_outer = std::ranges::find_if(
        outers, [&redo](const std::string& outer) { return redo.contains(outer); });
    const bool is_item = redone_outer != outers.end() &&
                         address.find('[', redone_outer->size()) != std::string::npos;
    const bool is_spared = spares_waits && !is_item && today != nullptr && has_waited(*today, step);
    const bool is_redone = (redone_outer != outers.end() && !is_spared) || redo.contains(address);
    // A redone `each` may get other items, so neither an idempotency key nor a write in doubt can
    // be matched by index. A redone write may get another body, so it keeps its key only if it may
    // have been made.
    const bool starts_afresh = is_redone && (step.passed || is_item ||
                                             (!may_have_written && !step.child && !run.restored));
    // An agent begins its conversation anew, so nothing keeps it from making its calls again.
    if ((step.wrote && step.is_agent && !step.passed) ||
        ((step.wrote || step.has_left_mark) && starts_afresh))
      found.redone.push_back(address);
    if (starts_afresh || (step.status == step_status::skipped && !may_have_written &&
                          is_changed_guard(step_at(earlier, address), today)))
      continue;
    if (is_redone) {
      step.items_digest.clear();
      step.rounds = 0;
      step.settled_inputs.clear();
      if (may_repeat) {
        step.child.reset();
        step.has_left_mark = false;
      }
    }
    if (!step.passed)
      step = unfinished(step, run, may_repeat);
    step.cost = 0;
    carried.emplace_back(address, std::move(step));
  }
  if (!may_repeat && !(found.redone.empty() && found.misplaced.empty()))
    return found;
  mark_ways_to_writes(carried);
  return carried;
}

std::optional<run_id> retried_as(row_source& rows, const run_id& run) {
  return load<run_id>(rows, keys::part(run, run_part::retried_as));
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
  const bool may_repeat = command.repeat_writes || command.dry_run || run.dry_run;
  if (const auto first = retried_as(rows, run.id);
      first && (!may_repeat || command.only_first_retry)) {
    const auto last = last_in_chain(rows, *first);
    return fmt::format("This run has already been retried, as {}, so another retry could repeat "
                       "writes. Go on from {}, or give `repeat_writes: true` (`--repeat-writes`) "
                       "if that is what you want.",
                       to_string(*first), last == *first ? "that run" : to_string(last));
  }
  return std::nullopt;
}

/// Takes the steps of `on_failure` out, since each try that fails takes them anew. Gives those that
/// may have written.
std::vector<std::string> drop_failure_steps(steps_by_address& steps, const run_record& run) {
  std::vector<std::string> writers;
  std::erase_if(steps, [&](const auto& entry) {
    const bool is_one = run.failure && ids_in(entry.first).front() == on_failure_id;
    if (is_one && entry.second.may_have_written())
      writers.push_back(entry.first);
    return is_one;
  });
  return writers;
}

std::string advice_on_failed_step(const run_record& run) {
  const auto failed = run.failure.value_or(run_error{}).step;
  return failed.empty()
             ? ""
             : fmt::format("; to go on where it failed, that is `{}`", ids_in(failed).front());
}

bool has_write_inside(const steps_by_address& steps, const std::string& top_level_id) {
  return std::ranges::any_of(steps, [&](const auto& entry) {
    return entry.second.may_have_written() && entry.first != top_level_id &&
           ids_in(entry.first).front() == top_level_id;
  });
}

/// An unfinished step asks for its approval's `inputs` again, so the steps inside it are taken
/// anew. If any has acted, they stay, and so must the inputs.
void settle_inputs(steps_by_address& steps) {
  for (auto& [address, step] : steps) {
    if (step.passed || !step.approval || step.approval->inputs.empty())
      continue;
    for (const char mark : {'.', '['}) {
      const auto first = steps.lower_bound(address + mark);
      const auto last = steps.lower_bound(address + static_cast<char>(mark + 1));
      const auto has_acted = [](const auto& inner) {
        return inner.second.may_have_written() || inner.second.has_left_mark || inner.second.child;
      };
      if (std::none_of(first, last, has_acted))
        steps.erase(first, last);
      else
        step.settled_inputs = step.sealed_inputs.empty() ? step.approval->inputs
                                                         : without_mark(step.sealed_inputs).head();
    }
  }
}

/// A caller frees an item's key if its child fails without a write, and would then do the item
/// again.
bool is_left_to_caller(transaction& rows, const run_record& run) {
  return run.parent && !run.may_have_written &&
         load_existing<lineage_record>(rows, keys::part(run.id, run_part::lineage)).holds_once_key;
}

/// A child that a person retries stays bound by its callers' controls, but none waits for it.
std::optional<call_origin> origin_without_caller(transaction& rows, const run_record& run) {
  if (!run.parent)
    return std::nullopt;
  auto lineage = load_existing<lineage_record>(rows, keys::part(run.id, run_part::lineage));
  lineage.waiting.clear();
  lineage.holds_once_key = false;
  return call_origin{*run.parent, std::move(lineage), std::nullopt, run.is_sensitive};
}

} // namespace

run_id last_in_chain(row_source& rows, run_id run) {
  while (const auto next = retried_as(rows, run)) {
    if (!rows.get(keys::run(*next)))
      break;
    run = *next;
  }
  return run;
}

void retry(automation_context& automation, const retry_run& command, const call_origin* origin) {
  auto& ctx = automation.ctx;
  const auto run = load<run_record>(ctx.rows, keys::run(command.run));
  if (!run)
    return ctx.refuse(response_code::not_found, no_such("run", to_string(command.run)));
  if (auto reason = why_not(ctx.rows, *run, command))
    return ctx.refuse(response_code::conflict, *std::move(reason));
  const auto& today = automation.definition();
  auto redo = steps_to_redo(today, command.from_step);
  if (!redo)
    return ctx.refuse(
        response_code::invalid, "The run cannot be retried from that step.",
        {{"from_step", fmt::format("there is no top-level step \"{}\"", command.from_step)}});
  // The retry of a dry run is a dry run, since its finished steps never really happened. A dry run
  // may not touch real files.
  const bool dry_run = command.dry_run || run->dry_run;
  if (origin == nullptr && !dry_run && !command.repeat_writes && is_left_to_caller(ctx.rows, *run))
    return ctx.refuse(
        response_code::conflict,
        fmt::format(
            "This run was called for an item with a `once_by` key, which another run may take now. "
            "Retry its caller, {}, so that the item is done once.",
            to_string(run->parent.value())));
  const auto earlier = ctx.node.definitions().get(ctx.rows, automation.id(), run->version);
  auto steps = load_steps(ctx.rows, run->id);
  const auto writers = drop_failure_steps(steps, *run);
  if (!writers.empty() && command.from_step.empty() && !dry_run)
    return ctx.refuse(
        response_code::conflict,
        fmt::format("After this run failed, `on_failure` made {}, which may have undone "
                    "what the run had finished. Give `from_step` (`--from-step`) to say "
                    "where to begin again{}.",
                    list_writes(writers), advice_on_failed_step(*run)));
  settle_inputs(steps);
  mark_edited(steps, earlier->definition, today);
  if (command.from_step.empty())
    redo = outdated_steps_to_redo(steps, earlier->definition, today);
  const bool may_repeat = command.repeat_writes || dry_run;
  // Here `from_step` is required, so naming the step that failed must not mean doing all of it
  // anew.
  if (const auto failed = steps.find(command.from_step);
      !writers.empty() && !may_repeat && failed != steps.end() && !failed->second.passed &&
      has_write_inside(steps, command.from_step))
    redo->erase(command.from_step);
  auto carried = carry_over(std::move(steps), *run, earlier->definition, today, *redo,
                            command.from_step.empty(), may_repeat);
  if (!carried)
    return ctx.refuse(response_code::conflict,
                      describe(carried.error(),
                               !command.from_step.empty() && run->status != run_status::succeeded));
  // A member could otherwise read hidden values, by saving a version that sends them out.
  if (run->version != automation.record.version)
    for (auto& [address, step] : *carried)
      set_withheld(step, !automation.version().by_admin);

  auto stored = load_existing<payload_record>(ctx.rows, keys::part(run->id, run_part::payload));
  const auto parts = parts_to_carry(ctx.rows, run->id, *carried,
                                    redo->empty() && (run->version == automation.record.version ||
                                                      automation.version().by_admin));
  const auto own_origin = origin_without_caller(ctx.rows, *run);
  run_request again{run->trigger, stored,  parsed_body(ctx, stored.body.bytes, stored.body),
                    dry_run,      run->id, *std::move(carried)};
  again.origin = origin != nullptr || !own_origin ? origin : &*own_origin;
  again.starters = run->starters;
  if (origin != nullptr)
    again.starters.insert(again.starters.end(), origin->starters.begin(), origin->starters.end());
  again.first_try = run->first_try.value_or(run->id);
  again.repeats_writes_for = command.repeat_writes && ctx.caller ? ctx.caller->number : 0;
  again.may_have_written = run->may_have_written && !dry_run;
  if (run->files > 0)
    for_each_row(
        ctx.rows, key_range::with_prefix(keys::part(run->id, run_part::file)),
        [&](const row& held) { again.carried_files.push_back(decode<stored_file>(held.value)); });
  if (run->version != automation.record.version && !automation.version().by_admin) {
    drop_sealed(stored.files);
    drop_sealed(again.carried_files);
  }
  again.carry_parts = [&](const run_id& to) { carry_parts(ctx.rows, parts, to); };
  if (!command.repeat_writes) {
    // The run may have gone on, or been retried, since a backup. Then writes that it has no row for
    // may have been made too, and a service knows them by their keys.
    again.restored = run->restored;
    if (redo->empty() || run->restored)
      again.key_seed = run->key_seed.empty() ? to_bytes(run->id) : run->key_seed;
  }
  if (dry_run == run->dry_run) {
    again.sandbox_of = run->sandbox_of;
    // A run that never entered its thread is retried in the thread that today's definition names.
    if (run->thread && run->thread->entry != 0)
      again.thread = {.id = run->thread->id, .continues = run->thread->continues};
  }
  const auto made = make_run_and_respond(automation, std::move(again));
  if (!made || dry_run != run->dry_run)
    return;
  ctx.rows.put(keys::part(last_in_chain(ctx.rows, run->id), run_part::retried_as), *made);
  if (origin == nullptr)
    ctx.audit(run->workspace, "run.retried", to_string(run->id));
}

} // namespace reeve
