#include "runtime/automation/starting.hpp"

#include "runtime/automation/lanes.hpp"
#include "runtime/automation/sweeping.hpp"
#include "runtime/automation/titles.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/records/sealed_payload.hpp"
#include "runtime/run/flow.hpp"
#include "runtime/run/lifecycle.hpp"
#include "runtime/threads/store.hpp"
#include "runtime/views/object_writer.hpp"
#include "runtime/views/runs.hpp"

namespace reeve {
namespace {

/// Steps over a larger payload may be slow, so they are left to the run's own actor.
constexpr std::size_t largest_folded_payload = std::size_t{256} * 1024;

/// What titles and keys can see, before there is a run.
class trigger_scope final : public scope {
public:
  explicit trigger_scope(const run_request& request) : request_(&request) {}

  [[nodiscard]] anchor anchor_of(const path& wanted) const override {
    if (wanted.name_at(0) == "stimulus")
      return {request_->value.get(), 1};
    if (trigger_.is_null())
      trigger_ = trigger_to_json(request_->trigger, request_->stored);
    return {&trigger_, 1};
  }

private:
  const run_request* request_;
  mutable json::value trigger_;
};

} // namespace

std::string group_of(const automation_turn& automation, const std::optional<text_template>& key,
                     const run_request& request) {
  if (key && !request.stored.sealed.empty()) {
    const auto whole = open_payload(request.stored, automation.now.node.sealer()).record;
    return group_of(automation, key, {request.trigger, whole, decode_stored(whole.body)});
  }
  constexpr std::size_t name_bytes = 16;
  const auto text = key ? key->render_text(trigger_scope{request}) : std::string{};
  return sha256(text ? *text : "").substr(0, name_bytes);
}

result<run_record, turned_away> make_run(automation_turn& automation, run_request request) {
  auto& now = automation.now;
  const auto& definition = automation.definition();
  const auto sealed =
      request.is_guarded ? std::nullopt : automation.seal(request.stored, *request.value);
  const auto& stored = sealed ? *sealed : request.stored;
  run_record header{.id = {automation.next_stamp(), automation.id()},
                    .workspace = automation.record.workspace,
                    .automation = automation.record.name,
                    .version = automation.record.version,
                    .trigger = request.trigger,
                    .retry_of = request.retry_of,
                    .rehearsal = request.rehearsal,
                    .sandbox_of = request.sandbox_of,
                    .thread = request.thread};
  // A delivery can be replayed or retried after its automation has become a schedule.
  if (const auto& rule = definition.thread;
      rule && !request.rehearsal && !header.thread && !request.trigger.is_swayable())
    header.thread = {.id = rule->named.value_or(standing_thread(automation.record)),
                     .continues = true};
  if (const auto& rule = definition.concurrency; rule && !request.rehearsal) {
    auto ticket =
        enter_lane(automation, *rule, group_of(automation, rule->key, request), header.id);
    if (!ticket)
      return ticket.error();
    header.ticket = *std::move(ticket);
  }
  const run_request shown{request.trigger, stored,
                          sealed ? decode_stored(stored.body) : request.value};
  header.title = title_for(definition, request.trigger, *shown.value, trigger_scope{shown});
  if (!request.rehearsal)
    automation.count_run(header.id);
  plan_retention_sweep(automation, definition.retention);
  now.rows.put(keys::part(header.id, keys::run_part::payload), stored);

  run_memo memo{.stimulus = stored.sealed.empty() ? request.value : nullptr};
  run_state run{now, memo, automation.record, std::move(header), false};
  for (auto& carried : request.carried_steps)
    run.put_step(carried.first, std::move(carried.second));
  if (run.record.ticket && run.record.ticket->number != 0) {
    run.note("run_queued", {},
             object_writer{}.text("reason", lane_is_full(*definition.concurrency)).finish());
  } else {
    begin_run(run);
    if (request.stored.body.bytes.size() <= largest_folded_payload)
      advance(run);
    else
      now.effects.emplace_back(effects::resume{run.record.id});
  }
  if (const auto report = run.save())
    take_report(automation, run.record.id, *report);
  return std::move(run.record);
}

std::optional<run_id> make_run_and_answer(automation_turn& automation, run_request request) {
  auto& now = automation.now;
  const auto stimulus = request.value;
  const auto run = make_run(automation, std::move(request));
  if (!run) {
    now.refuse(run.error().queue_is_full ? 429 : 409, "No run was started: " + run.error().reason);
    return std::nullopt;
  }
  now.reply = answer_with_run(202, now.rows, now.node, *run, stimulus);
  return run->id;
}

void take_report(automation_turn& automation, const run_id& run, const run_report& report) {
  automation.count_report(run, report);
  if (has_ended(report.status) && report.ticket)
    leave_lane(automation, *report.ticket, run);
}

void start_on_demand(automation_turn& automation, const start_run& command) {
  const auto& data = command.data;
  const trigger_facts trigger{trigger_type::on_demand, automation.now.now};
  const auto& inputs = automation.definition().inputs;
  if (inputs.empty()) {
    make_run_and_answer(automation, {trigger, data.stored, data.value, command.rehearsal});
    return;
  }
  auto filled = apply_inputs(inputs, *data.value);
  if (!filled)
    return automation.now.refuse(422, "The body does not fit the automation's `inputs`.",
                                 filled.error());
  const payload_record stored{{"application/json", {}, to_json(*filled)}, data.stored.headers};
  make_run_and_answer(
      automation,
      {trigger, stored, std::make_shared<json::value>(*std::move(filled)), command.rehearsal});
}

} // namespace reeve
