#include "runtime/automation/deliveries.hpp"

#include "runtime/api/deliveries.hpp"
#include "runtime/api/runs.hpp"
#include "runtime/automation/grouping.hpp"
#include "runtime/automation/reads.hpp"
#include "runtime/base/text.hpp"
#include "runtime/policy/credential_fields.hpp"
#include "runtime/records/clock.hpp"
#include "runtime/run/run_state.hpp"
#include "runtime/webhook/chains.hpp"

#include "runtime/records/sealed_payload.hpp"
#include <fmt/core.h>

namespace reeve {
namespace {

using outcome = delivery_outcome;

constexpr std::uint32_t bodies_kept_per_second = 10;
constexpr std::size_t longest_logged_name = 200;
constexpr const char* paused_reason = "the automation is paused";

trigger_type type_of(const webhook_stimulus& hook) {
  return hook.connector.empty() ? trigger_type::webhook : trigger_type::event;
}

/// Masks text that the delivery log quotes from a delivery.
std::string masked(automation_context& automation, std::string_view text) {
  auto secrets =
      masker_for(automation.ctx.workspaces->at(automation.record.workspace), automation.version());
  std::vector<std::string> found;
  json::value quoted(to_valid_utf8(text));
  find_credentials(quoted, found);
  for (const auto& credential : found)
    secrets.add(credential);
  hide_credentials(quoted, secrets);
  return to_display(quoted);
}

/// Masks and shortens a field of the trigger. Steps read these fields too, so it hides only the
/// workspace's long credentials, which cannot appear in them by chance.
std::string for_trigger(const automation_context& automation, std::string text) {
  automation.ctx.workspaces->at(automation.record.workspace).secrets()->hide(text);
  return shorten(text, longest_logged_name);
}

/// Says why the filter rejected a delivery. The reason quotes a value, perhaps shortened, so it is
/// left out if that value may be a hidden one.
std::string why_filtered(automation_context& automation, const webhook_stimulus& hook,
                         const accepted_delivery& accepted, const payload_record& stored) {
  auto reason = masked(automation, accepted.filtered.value());
  if (stored.sealed.empty() || !hook.payload_filter)
    return reason;
  const auto shown = decode_stored(automation.ctx.rows, stored.body);
  for (const auto& tested : hook.payload_filter->paths()) {
    const auto whole = look_up(tested, value_scope{accepted.payload});
    const auto seen = look_up(tested, value_scope{*shown});
    if (whole && (!seen || seen->get() != whole->get()))
      return fmt::format("it was left out, and the `filter` tests the hidden value of `{}`",
                         tested.to_string());
  }
  return reason;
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

delivery_record started(trigger_facts trigger, const run_record& run) {
  return {std::move(trigger), outcome::started,
          run.status == run_status::queued ? "queued a run" : "started a run", run.id};
}

delivery_record debounce(automation_context& automation, const debounce_rule& rule, instant stamp,
                         const std::string& topic, const run_request& request) {
  auto& ctx = automation.ctx;
  auto key = keys::burst(automation.id(), topic);
  const auto earlier = load<burst_record>(ctx.rows, key);
  if (earlier)
    ctx.cancel_timer(burst_ended{automation.id(), earlier->ends_at, topic});
  const burst_record burst{ctx.now + rule.quiet, stamp, earlier ? earlier->count + 1 : 1,
                           request.trigger};
  ctx.rows.put(std::move(key), burst);
  ctx.rows.put(keys::burst_payload(automation.id(), topic), request.stored);
  ctx.set_timer(burst_ended{automation.id(), burst.ends_at, topic});
  return {request.trigger, outcome::debounced,
          fmt::format("number {} of a burst; a run starts with the last one, once none has come "
                      "for {}",
                      burst.count, format_duration(rule.quiet))};
}

std::string repeat_of(const accepted_delivery& accepted, const seen_record& first,
                      automation_context& automation) {
  return fmt::format("{} {} was first seen in {}{}{}", accepted.id_source,
                     shorten(masked(automation, accepted.id), longest_logged_name),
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
delivery_record end_chain(context& ctx, const accepted_delivery& accepted, trigger_facts trigger,
                          std::string reason) {
  if (depth_of_event(accepted.payload) < accepted.depth)
    ctx.refuse(response_code::conflict, "No run was started: " + reason);
  return {std::move(trigger), outcome::skipped, std::move(reason)};
}

/// None if the sender should try again later.
std::optional<delivery_record> admit(automation_context& automation, const webhook_stimulus& hook,
                                     const accepted_delivery& accepted, instant stamp,
                                     run_request request) {
  auto& ctx = automation.ctx;
  const auto window = accepted.id_is_body_hash ? hook.body_dedupe_window : hook.dedupe_window;
  auto key = seen_key(automation.id(), accepted);
  if (const auto first = load<seen_record>(ctx.rows, key);
      first && window > duration{} && ctx.now < seen_at(automation, *first) + window)
    return delivery_record{request.trigger, outcome::duplicate,
                           repeat_of(accepted, *first, automation), first->run};
  delivery_record record;
  const auto& rule = automation.definition().debounce;
  const auto topic = rule ? group_of(automation, "debounce", rule->key, request) : std::string{};
  if (!topic)
    request.fails_with = topic.error().message;
  if (rule && topic) {
    record = debounce(automation, *rule, stamp, *topic, request);
  } else if (const auto run = make_run(automation, request)) {
    record = started(request.trigger, *run);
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

void receive_accepted(automation_context& automation, const webhook_stimulus& hook,
                      const accepted_delivery& accepted, const raw_body& body) {
  const auto stamp = automation.next_stamp();
  const trigger_facts trigger{.type = type_of(hook),
                              .time = automation.ctx.now,
                              .event = for_trigger(automation, accepted.event),
                              .sender_id = for_trigger(automation, accepted.id),
                              .depth = accepted.depth};
  payload_record stored{stored_body::of(body), to_json(accepted.headers), accepted.query};
  if (auto sealed = automation.seal(stored, accepted.payload))
    stored = *std::move(sealed);
  // The message outlives this decision, so the pointer need not own the payload.
  const auto value = stored.sealed.empty() ? payload_value{payload_value{}, &accepted.payload}
                                           : decode_stored(automation.ctx.rows, stored.body);
  std::optional<delivery_record> record;
  if (automation.record.state != automation_state::active)
    record = {trigger, outcome::paused, paused_reason};
  else if (accepted.filtered)
    record = {trigger, outcome::filtered, why_filtered(automation, hook, accepted, stored)};
  else if (auto reason = why_too_deep(accepted.depth))
    record = end_chain(automation.ctx, accepted, trigger, *std::move(reason));
  else
    record = admit(automation, hook, accepted, stamp,
                   {.trigger = trigger,
                    .stored = stored,
                    .value = value,
                    .is_guarded = true,
                    .key_seed = seed_of_event(automation, hook, accepted)});
  if (!record)
    return;
  // A duplicate names the first run, whose payload stands for its own.
  if (record->run)
    log_delivery(automation, stamp, *record);
  else
    log_unstarted(automation, stamp, *std::move(record), stored);
}

} // namespace

void log_delivery(automation_context& automation, instant stamp, const delivery_record& record) {
  automation.ctx.rows.put(keys::delivery({stamp, automation.id()}), record,
                          stamp + delivery_log_span);
}

delivery_record start_for_log(automation_context& automation, run_request request) {
  auto trigger = request.trigger;
  const auto run = make_run(automation, std::move(request));
  if (!run)
    return {std::move(trigger), outcome::skipped, run.error().reason};
  return started(std::move(trigger), *run);
}

void receive_delivery(automation_context& automation, const take_delivery& delivery) {
  const auto* hook = std::get_if<webhook_stimulus>(&automation.definition().stimulus);
  if (hook == nullptr)
    return automation.ctx.refuse(response_code::not_found,
                                 "This automation no longer has a webhook.");
  const auto log_only = [&](outcome what, const std::string& reason) {
    log_delivery(automation, automation.next_stamp(),
                 {{type_of(*hook), automation.ctx.now}, what, reason});
  };
  std::visit(overloaded{[&](const refused_delivery& refused) {
                          log_only(refused.bad_signature ? outcome::bad_signature
                                                         : outcome::bad_body,
                                   refused.reason);
                        },
                        [&](const handshake& shake) { log_only(outcome::skipped, shake.reason); },
                        [&](const accepted_delivery& accepted) {
                          receive_accepted(automation, *hook, accepted, delivery.body);
                        }},
             delivery.inspected);
}

void end_burst(automation_context& automation, const std::string& topic) {
  auto& rows = automation.ctx.rows;
  const auto burst = load_existing<burst_record>(rows, keys::burst(automation.id(), topic));
  const auto stored =
      load_existing<payload_record>(rows, keys::burst_payload(automation.id(), topic));
  rows.erase(keys::burst(automation.id(), topic));
  rows.erase(keys::burst_payload(automation.id(), topic));
  run_request request{.trigger = burst.trigger,
                      .stored = stored,
                      .value = decode_stored(rows, stored.body),
                      .key_seed = seed_for(automation, "burst", burst.delivery_stamp),
                      // The server that the backup came from may have run until this one began.
                      .restored = burst.restored && burst.ends_at < automation.ctx.lease.since};
  auto record = automation.record.state == automation_state::active
                    ? start_for_log(automation, std::move(request))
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
  const auto stored = payload_of(ctx.rows, id, *first);
  if (!stored)
    return ctx.refuse(response_code::conflict,
                      fmt::format("The body of this {} delivery was not kept, so it cannot be "
                                  "replayed.",
                                  name_of(first->outcome)));
  const auto run =
      make_run_and_respond(automation, {first->trigger, *stored,
                                        decode_stored(ctx.rows, stored->body), command.dry_run});
  if (!run || command.dry_run)
    return;
  ctx.audit(automation.record.workspace, "delivery.replayed", to_string(id));
  log_delivery(
      automation, automation.next_stamp(),
      {first->trigger, outcome::started, "a replay of " + to_string(id), run, false, true});
}

} // namespace reeve
