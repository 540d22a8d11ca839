#include "runtime/automation/starting.hpp"

#include "runtime/api/entries.hpp"
#include "runtime/api/runs.hpp"
#include "runtime/automation/concurrency_groups.hpp"
#include "runtime/automation/grouping.hpp"
#include "runtime/automation/polling.hpp"
#include "runtime/automation/sweeping.hpp"
#include "runtime/automation/thread_keys.hpp"
#include "runtime/automation/titles.hpp"
#include "runtime/automation/trigger_scope.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/run/flow.hpp"
#include "runtime/run/lifecycle.hpp"
#include "runtime/run/run_files.hpp"
#include "runtime/threads/store.hpp"
#include "runtime/webhook/chains.hpp"

#include "runtime/base/limits.hpp"
#include "runtime/base/work.hpp"
#include "runtime/definition/automation.hpp"
#include "runtime/records/sealed_payload.hpp"
#include <fmt/core.h>

namespace reeve {
namespace {

/// Steps that are slow, or may be, are left to the run's own actor. There they hold up no other
/// delivery, and can be cancelled.
bool takes_first_steps(const run_request& request) {
  const auto* meter = work_meter::current();
  return request.stored.body.bytes.size() <= limits::least_blob_bytes &&
         (meter == nullptr || meter->tier() == work_tier::light);
}

void fail_at_once(run_state& run, error_cause cause, std::string why) {
  run.record.started_at = std::max(run.ctx.now, run.record.id.stamp);
  run.record.thread.reset();
  run.mask(why);
  run.note({}, entries::run_started{});
  end_run(run, run_status::failed, run_error{cause, std::move(why)});
}

bool is_held_by_caller(const run_request& request,
                       const std::function<bool(const caller_place&)>& holds) {
  return request.origin != nullptr && std::ranges::any_of(request.origin->lineage.waiting, holds);
}

void add_origin(run_record& header, run_request& request, const context& ctx) {
  header.starters = std::move(request.starters);
  if (ctx.caller) {
    std::erase(header.starters, ctx.caller->number);
    header.starters.push_back(ctx.caller->number);
  }
  header.reply_wanted_by = request.reply_wanted_by;
  header.first_try = request.first_try;
  header.repeats_writes_for = request.repeats_writes_for;
  header.may_have_written = request.may_have_written;
  if (const auto* origin = request.origin) {
    header.parent = origin->parent;
    header.caller = origin->link;
    header.is_sensitive = origin->is_sensitive;
  }
}

} // namespace

std::string seed_for(const automation_context& automation, std::string_view occasion,
                     std::string_view which) {
  constexpr std::size_t seed_bytes = 20;
  return sha256(fmt::format("{} {} {}", to_string(automation.id()), occasion, which))
      .substr(0, seed_bytes);
}

std::string seed_for(const automation_context& automation, std::string_view occasion,
                     instant which) {
  // The same time can occur twice if the clock has been set back.
  return seed_for(automation, occasion,
                  fmt::format("{} {}", which.time_since_epoch().count(),
                              automation.activity.clock_set_back_at.time_since_epoch().count()));
}

result<run_record, turned_away> make_run(automation_context& automation, run_request request) {
  auto& ctx = automation.ctx;
  if (ctx.node.calls().runs_waiting(automation.id()) >= limits::queued_runs)
    return turned_away{true, fmt::format("{} runs of this automation already wait to make a call",
                                         limits::queued_runs)};
  const auto& definition = automation.definition();
  const auto* prepared = request.prepared;
  const auto sealed = request.is_guarded || prepared != nullptr
                          ? std::nullopt
                          : automation.seal(request.stored, *request.value);
  const auto& stored = sealed ? sealed->stored : request.stored;
  run_record header{.id = {automation.next_stamp(), automation.id()},
                    .workspace = automation.record.workspace,
                    .automation = automation.record.name,
                    .version = automation.record.version,
                    .trigger = request.trigger,
                    .retry_of = request.retry_of,
                    .dry_run = request.dry_run,
                    .sandbox_of = request.sandbox_of,
                    .thread = request.thread,
                    .restored = request.restored,
                    .key_seed = std::move(request.key_seed)};
  // A delivery can be replayed or retried after its automation has become a schedule.
  if (const auto& rule = definition.thread;
      rule && !rule->key && !request.dry_run && !header.thread && !request.trigger.is_tainted())
    header.thread = {.id = rule->named.value_or(standing_thread(automation.record)),
                     .continues = true};
  run_request shown{request.trigger, stored, sealed ? sealed->shown : request.value};
  if (request.fails_with.empty())
    request.fails_with = seat_by_key(automation, header, shown, prepared);
  if (header.thread && is_held_by_caller(request, [&](const auto& caller) {
        return caller.thread == header.thread->id;
      }))
    return turned_away{
        false, "it needs the thread that one of its callers is in, so it would never start"};
  add_origin(header, request, ctx);
  if (const auto& rule = definition.concurrency; rule && request.fails_with.empty()) {
    auto group = prepared != nullptr ? prepared->concurrency
                                     : group_of(automation, "concurrency", rule->key, shown);
    if (!group.fault.empty()) {
      request.fails_with = std::move(group.fault);
    } else if (!request.dry_run) {
      const bool is_awaited = is_held_by_caller(request, [&](const caller_place& caller) {
        return caller.run.owner() == automation.id() && caller.concurrency_group == group.name;
      });
      auto ticket = enter_group(automation, *rule, std::move(group.name), header.id,
                                request.waits_alone, is_awaited);
      if (!ticket)
        return ticket.error();
      header.ticket = *std::move(ticket);
    }
  }
  header.title = prepared != nullptr
                     ? prepared->title
                     : title_for(definition, request.trigger, *shown.value,
                                 trigger_scope{request.trigger, stored, *shown.value});
  if (!request.dry_run)
    automation.count_run(header.id);
  keep_thread_key(automation, header);
  plan_retention_sweep(automation, definition.retention);
  ctx.rows.put(keys::part(header.id, keys::run_part::payload), stored);
  if (request.origin != nullptr)
    ctx.rows.put(keys::part(header.id, keys::run_part::lineage), request.origin->lineage);
  if (request.carry_parts)
    request.carry_parts(header.id);

  run_memo memo{.stimulus = stored.sealed.empty() ? request.value : nullptr};
  // The run parses a sealed payload itself, and a large one would not fit in memory beside this.
  request.value = shown.value = nullptr;
  run_state run{ctx, memo, automation.record, std::move(header), false};
  run.secrets.learn_beginnings(prepared != nullptr ? &prepared->credentials : nullptr);
  hold_files(run, stored.files);
  hold_files(run, request.carried_files);
  if (!request.warning.empty())
    run.warn({}, std::move(request.warning));
  for (auto& carried : request.carried_steps)
    run.put_step(carried.first, std::move(carried.second));
  if (!request.fails_with.empty()) {
    fail_at_once(run, request.fails_as, std::move(request.fails_with));
  } else if (run.record.ticket && run.record.ticket->number != 0) {
    run.note({}, entries::run_queued{group_is_full(*definition.concurrency)});
  } else {
    begin_run(run);
    if (prepared == nullptr && takes_first_steps(request))
      advance(run);
    else
      ctx.effects.emplace_back(effects::resume{run.record.id});
  }
  if (const auto report = run.save())
    take_report(automation, run.record.id, *report);
  return std::move(run.record);
}

std::optional<run_id> make_run_and_respond(automation_context& automation, run_request request) {
  auto& ctx = automation.ctx;
  const bool is_large = request.prepared != nullptr || request.stored.body.bytes.has_blobs();
  const auto stimulus = is_large ? nullptr : request.value;
  // A person's retry or replay begins a new chain, and one that a step asked for goes on with its
  // own.
  request.trigger.depth = ctx.depth;
  const auto too_deep = why_too_deep(ctx.depth);
  const auto run =
      too_deep ? turned_away{false, *too_deep} : make_run(automation, std::move(request));
  if (!run) {
    ctx.refuse(run.error().queue_is_full ? response_code::too_many : response_code::conflict,
               "No run was started: " + run.error().reason);
    return std::nullopt;
  }
  // The gateway reads a run with a large payload itself.
  ctx.reply =
      is_large ? response{.code = response_code::accepted, .run = run->id, .run_state = run->status}
               : response_with_run(response_code::accepted, ctx.rows, ctx.node, *run, stimulus);
  return run->id;
}

void take_report(automation_context& automation, const run_id& run, const run_report& report) {
  automation.count_report(run, report);
  if (has_ended(report.status) && report.ticket)
    leave_group(automation, *report.ticket, run);
}

result<payload, diagnostics> with_inputs(const std::vector<input_rule>& inputs, json::value given,
                                         std::string headers, std::vector<stored_file> files) {
  auto filled = apply_inputs(inputs, std::move(given));
  if (!filled)
    return filled.error();
  payload_record stored{.body = {"application/json", {}, to_json(*filled)},
                        .headers = std::move(headers),
                        .files = std::move(files)};
  return payload{std::move(stored), std::make_shared<json::value>(*std::move(filled))};
}

void start_on_demand(automation_context& automation, const start_run& command) {
  const auto* prepared = command.prepared.get();
  if (automation.can_use(prepared)) {
    make_run_and_respond(automation, {.trigger = prepared->trigger,
                                      .stored = prepared->stored,
                                      .dry_run = command.dry_run,
                                      .prepared = prepared});
    return;
  }
  const auto reopened = prepared != nullptr ? automation.reopen(command.data.stored) : payload{};
  const auto& data = prepared != nullptr ? reopened : command.data;
  const auto start = [&](const payload& with) {
    make_run_and_respond(
        automation,
        {{trigger_type::on_demand, automation.ctx.now}, with.stored, with.value, command.dry_run});
  };
  const auto& inputs = automation.definition().inputs;
  const auto* given = data.value->if_object();
  if (automation.definition().poll() != nullptr && inputs.empty() && given != nullptr &&
      given->empty())
    start_without_item(automation, command.dry_run);
  else if (inputs.empty())
    start(data);
  else if (const auto filled =
               with_inputs(inputs, copy_of(*data.value), data.stored.headers, data.stored.files))
    start(*filled);
  else
    automation.ctx.refuse(response_code::invalid, unfit_for_inputs, filled.error());
}

} // namespace reeve
