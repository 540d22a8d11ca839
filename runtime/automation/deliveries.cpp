#include "runtime/automation/deliveries.hpp"

#include "runtime/api/deliveries.hpp"
#include "runtime/api/runs.hpp"
#include "runtime/automation/collecting.hpp"
#include "runtime/automation/grouping.hpp"
#include "runtime/automation/reads.hpp"
#include "runtime/automation/submissions.hpp"
#include "runtime/base/text.hpp"
#include "runtime/records/clock.hpp"
#include "runtime/run/run_state.hpp"
#include "runtime/webhook/chains.hpp"

#include "runtime/automation/delivery_texts.hpp"
#include "runtime/records/sealed_payload.hpp"
#include <fmt/core.h>

namespace reeve {
namespace {

using outcome = delivery_outcome;

constexpr std::uint32_t bodies_kept_per_second = 10;
constexpr const char* paused_reason = "the automation is paused";

const workspace_view& workspace_of(const automation_context& automation) {
  return automation.ctx.workspaces->at(automation.record.workspace);
}

/// Logs a delivery that started nothing, with its body if that is within the rate.
void log_unstarted(automation_context& automation, instant stamp, delivery_record record,
                   const payload_record& body) {
  auto& activity = automation.activity;
  const instant second = std::chrono::floor<std::chrono::seconds>(automation.ctx.now);
  if (activity.body_second != second) {
    activity.body_second = second;
    activity.bodies_kept = 0;
  }
  record.body_kept = activity.bodies_kept < bodies_kept_per_second;
  if (record.body_kept) {
    ++activity.bodies_kept;
    automation.ctx.rows.put(keys::delivery_body({stamp, automation.id()}), body,
                            stamp + delivery_log_span);
  }
  log_delivery(automation, stamp, record);
}

delivery_record debounce(automation_context& automation, const debounce_rule& rule, instant stamp,
                         const std::string& topic, const run_request& request) {
  auto& ctx = automation.ctx;
  auto key = keys::burst(automation.id(), topic);
  auto earlier = load<burst_record>(ctx.rows, key);
  if (earlier)
    ctx.cancel_timer(burst_ended{automation.id(), earlier->ends_at, topic});
  if (earlier && !has_room_in(*earlier, request.stored)) {
    end_burst(automation, topic);
    earlier.reset();
  }
  auto burst = earlier.value_or(burst_record{});
  burst = {ctx.now + rule.quiet, stamp, burst.count + 1, request.trigger, false, burst.collected,
           burst.collected_bytes};
  // What has been collected is not dropped because of an edit.
  if (rule.collects || burst.collected > 0)
    collect(automation, topic, burst, request.stored);
  ctx.rows.put(std::move(key), burst);
  ctx.rows.put(keys::burst_payload(automation.id(), topic), request.stored);
  ctx.set_timer(burst_ended{automation.id(), burst.ends_at, topic});
  return {request.trigger, outcome::debounced,
          fmt::format("number {} of a burst; a run starts with {}, once none has come for {}",
                      burst.count, burst.collected > 0 ? "them all" : "the last one",
                      format_duration(rule.quiet))};
}

std::string repeat_of(const accepted_delivery& accepted, const seen_record& first,
                      automation_context& automation) {
  const auto id = masked_for_log(workspace_of(automation), automation.version(), accepted.id);
  return fmt::format("{} {} was first seen in {}{}{}", accepted.id_source,
                     shorten(id, longest_logged_name),
                     to_string(delivery_id{first.delivery_stamp, automation.id()}),
                     first.run ? ", which started " : "", first.run ? to_string(*first.run) : "");
}

/// A delivery that arrived while the clock was far ahead counts as having arrived when the clock
/// was corrected.
instant seen_at(const automation_context& automation, const seen_record& first) {
  const auto set_back_at = automation.activity.clock_set_back_at;
  return set_back_at != instant{} && is_far_ahead(first.delivery_stamp, automation.ctx.now)
             ? set_back_at
             : first.delivery_stamp;
}

/// Gives a key seed only if the delivery's id identifies one event permanently. The sender may send
/// such an event again to a restored server, which has no record of it.
std::string seed_of_event(const automation_context& automation, const webhook_stimulus& hook,
                          const accepted_delivery& accepted) {
  const bool may_come_again = accepted.id_is_body_hash || hook.dedupe_by ||
                              hook.dedupe_window < webhook_stimulus{}.dedupe_window;
  return may_come_again ? "" : seed_for(automation, "event", accepted.id);
}

/// Skips a delivery to end a chain of runs that start each other. An event still counts as
/// delivered, but a step's request is refused, so that the step learns that no run started.
delivery_record end_chain(context& ctx, std::uint32_t event_depth, trigger_facts trigger,
                          std::string reason) {
  if (event_depth < trigger.depth)
    ctx.refuse(response_code::conflict, "No run was started: " + reason);
  return {std::move(trigger), outcome::skipped, std::move(reason)};
}

/// None if the sender should try again later.
std::optional<delivery_record> admit(automation_context& automation, const webhook_stimulus& hook,
                                     const accepted_delivery& accepted, instant stamp,
                                     run_request request) {
  auto& ctx = automation.ctx;
  // Whoever asks the same question twice wants today's answer.
  const auto body_window = request.reply_wanted_by ? duration{} : hook.body_dedupe_window;
  const auto window = accepted.id_is_body_hash ? body_window : hook.dedupe_window;
  auto key = seen_key(automation.id(), accepted);
  if (const auto first = load<seen_record>(ctx.rows, key);
      first && window > duration{} && ctx.now < seen_at(automation, *first) + window)
    return delivery_record{request.trigger, outcome::duplicate,
                           repeat_of(accepted, *first, automation), first->run};
  delivery_record record;
  const auto& rule = automation.definition().debounce;
  group_key topic;
  if (rule)
    topic = request.prepared != nullptr ? request.prepared->debounce
                                        : group_of(automation, "debounce", rule->key, request);
  request.fails_with = topic.fault;
  if (rule && topic.fault.empty()) {
    record = debounce(automation, *rule, stamp, topic.name, request);
  } else if (const auto run = make_run(automation, request)) {
    record = delivery_that_started(request.trigger, *run);
  } else if (run.error().queue_is_full) {
    ctx.refuse(response_code::too_many, "Try again later: " + run.error().reason + ".");
    return std::nullopt;
  } else {
    record = {request.trigger, outcome::skipped, run.error().reason};
  }
  if (window > duration{})
    ctx.rows.put(std::move(key), seen_record{stamp, record.run}, stamp + window);
  return record;
}

/// `filtered` is fit for the log, and the request's payload is guarded.
void take_in(automation_context& automation, const webhook_stimulus& hook,
             const accepted_delivery& accepted, run_request request,
             const std::optional<std::string>& filtered, std::uint32_t event_depth) {
  const auto stamp = automation.next_stamp();
  const auto& stored = request.stored;
  const bool wants_reply = request.reply_wanted_by.has_value();
  std::optional<delivery_record> record;
  if (automation.record.state != automation_state::active) {
    record = {request.trigger, outcome::paused, paused_reason};
  } else if (filtered) {
    record = {request.trigger, outcome::filtered, *filtered};
  } else if (auto reason = why_too_deep(accepted.depth)) {
    record = end_chain(automation.ctx, event_depth, request.trigger, *std::move(reason));
  } else if (!accepted.submission || may_submit(automation, accepted)) {
    request.key_seed = seed_of_event(automation, hook, accepted);
    record = admit(automation, hook, accepted, stamp, std::move(request));
  }
  if (!record)
    return;
  if (accepted.submission)
    settle_submission(automation, hook, accepted, *record);
  if (wants_reply)
    automation.ctx.reply.run = record->run;
  // A duplicate names the first run, whose payload stands for its own. A person who was turned
  // away sends again, so a replay of theirs would count twice.
  if (record->run || accepted.submission)
    log_delivery(automation, stamp, *record);
  else
    log_unstarted(automation, stamp, *std::move(record), stored);
}

void guard_and_take_in(automation_context& automation, const webhook_stimulus& hook,
                       const accepted_delivery& accepted, const payload& came,
                       std::optional<instant> reply_wanted_by) {
  const auto& workspace = workspace_of(automation);
  const auto sealed = automation.seal(came.stored, *came.value);
  std::optional<std::string> filtered;
  if (accepted.filtered)
    filtered = filter_reason_for_log(workspace, automation.version(), *accepted.filtered,
                                     *came.value, sealed ? sealed->shown.get() : nullptr);
  take_in(automation, hook, accepted,
          {.trigger = trigger_of(workspace, hook, accepted, automation.ctx.now),
           .stored = sealed ? sealed->stored : came.stored,
           .value = sealed ? sealed->shown : came.value,
           .is_guarded = true,
           .reply_wanted_by = reply_wanted_by},
          filtered, depth_of_event(*came.value));
}

void receive_accepted(automation_context& automation, const webhook_stimulus& hook,
                      const accepted_delivery& accepted, const take_delivery& delivery) {
  const auto* prepared = delivery.prepared.get();
  if (automation.can_use(prepared))
    return take_in(automation, hook, accepted,
                   {.trigger = prepared->trigger,
                    .stored = prepared->stored,
                    .prepared = prepared,
                    .reply_wanted_by = delivery.reply_wanted_by},
                   accepted.filtered, prepared->event_depth);
  if (prepared != nullptr)
    return guard_and_take_in(automation, hook, accepted, automation.reopen(prepared->stored),
                             delivery.reply_wanted_by);
  // The message outlives this decision, so the pointer need not own the payload.
  guard_and_take_in(automation, hook, accepted,
                    {{stored_body::of(delivery.body), to_json(accepted.headers), accepted.query},
                     payload_value{payload_value{}, &accepted.payload}},
                    delivery.reply_wanted_by);
}

/// Its sender has heard of success, so a payload that is past a limit gets a run that fails.
delivery_record start_burst(automation_context& automation, run_request request) {
  if (const auto& limit = automation.ctx.over_limit) {
    const prepared_payload unread{.title = automation.definition().title};
    request.prepared = &unread;
    request.fails_with = fmt::format("its payload cannot be read: {}", limit->what());
    request.fails_as = error_cause::resource_limit;
    return start_for_log(automation, std::move(request));
  }
  try {
    const auto& body = request.stored.body;
    request.value = parsed_body(automation.ctx, body.bytes, body);
    return start_for_log(automation, std::move(request));
  } catch (const resource_limit& limit) {
    throw step_over_limit{limit, {}, false};
  }
}

} // namespace

delivery_record delivery_that_started(trigger_facts trigger, const run_record& run) {
  return {std::move(trigger), outcome::started,
          run.status == run_status::queued ? "queued a run" : "started a run", run.id};
}

void log_delivery(automation_context& automation, instant stamp, const delivery_record& record) {
  automation.ctx.rows.put(keys::delivery({stamp, automation.id()}), record,
                          stamp + delivery_log_span);
}

delivery_record start_for_log(automation_context& automation, run_request request) {
  auto trigger = request.trigger;
  const auto run = make_run(automation, std::move(request));
  if (!run)
    return {std::move(trigger), outcome::skipped, run.error().reason};
  return delivery_that_started(std::move(trigger), *run);
}

void receive_delivery(automation_context& automation, const take_delivery& delivery) {
  const auto* hook = std::get_if<webhook_stimulus>(&automation.definition().stimulus);
  const auto* taken = std::get_if<accepted_delivery>(&delivery.inspected);
  if (hook == nullptr || hook->page.has_value() != (taken != nullptr && taken->submission))
    return automation.ctx.refuse(response_code::not_found,
                                 "This automation no longer has a webhook.");
  const auto log_only = [&](outcome what, const std::string& reason) {
    log_delivery(automation, automation.next_stamp(),
                 {{trigger_type_of(*hook), automation.ctx.now}, what, reason});
  };
  std::visit(overloaded{[&](const refused_delivery& refused) {
                          log_only(refused.bad_signature ? outcome::bad_signature
                                                         : outcome::bad_body,
                                   refused.reason);
                        },
                        [&](const handshake& shake) { log_only(outcome::skipped, shake.reason); },
                        [&](const accepted_delivery& accepted) {
                          receive_accepted(automation, *hook, accepted, delivery);
                        }},
             delivery.inspected);
}

void end_burst(automation_context& automation, const std::string& topic) {
  auto& rows = automation.ctx.rows;
  const auto burst = load_existing<burst_record>(rows, keys::burst(automation.id(), topic));
  auto stored = load_existing<payload_record>(rows, keys::burst_payload(automation.id(), topic));
  take_collected(automation, topic, burst, stored);
  rows.erase(keys::burst(automation.id(), topic));
  rows.erase(keys::burst_payload(automation.id(), topic));
  run_request request{.trigger = burst.trigger,
                      .stored = stored,
                      .key_seed = seed_for(automation, "burst", burst.delivery_stamp),
                      // The server that the backup came from may have run until this one began.
                      .restored = burst.restored && burst.ends_at < automation.ctx.lease.since};
  auto record = automation.record.state == automation_state::active
                    ? start_burst(automation, std::move(request))
                    : delivery_record{burst.trigger, outcome::paused, paused_reason};
  if (!record.run)
    return log_unstarted(automation, burst.delivery_stamp, std::move(record), stored);
  record.reason += fmt::format(" for a burst of {}", burst.count);
  rows.erase(keys::delivery_body({burst.delivery_stamp, automation.id()}));
  log_delivery(automation, burst.delivery_stamp, record);
}

void replay(automation_context& automation, const replay_delivery& command) {
  const auto& id = command.delivery;
  auto& ctx = automation.ctx;
  const auto first = find_delivery(ctx.rows, id, ctx.now);
  if (!first)
    return ctx.refuse(response_code::not_found, no_such("delivery", to_string(id)));
  auto stored = payload_of(ctx.rows, id, *first);
  if (!stored)
    return ctx.refuse(response_code::conflict,
                      fmt::format("The body of this {} delivery was not kept, so it cannot be "
                                  "replayed.",
                                  name_of(first->outcome)));
  if (!automation.version().by_admin)
    drop_sealed(stored->files);
  run_request again{first->trigger, *stored, parsed_body(ctx, stored->body.bytes, stored->body),
                    command.dry_run};
  // What a member sent from a page stays theirs, whoever replays it.
  for (const auto& [number, person] : workspace_of(automation).members)
    if (person->email == first->trigger.member)
      again.starters.push_back(number);
  const auto run = make_run_and_respond(automation, std::move(again));
  if (!run || command.dry_run)
    return;
  ctx.audit(automation.record.workspace, "delivery.replayed", to_string(id));
  log_delivery(
      automation, automation.next_stamp(),
      {first->trigger, outcome::started, "a replay of " + to_string(id), run, false, true});
}

} // namespace reeve
