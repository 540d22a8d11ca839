#include "runtime/run/run_state.hpp"

#include "runtime/api/entries.hpp"
#include "runtime/api/runs.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/base/object_writer.hpp"
#include "runtime/base/text.hpp"
#include "runtime/events/announcing.hpp"
#include "runtime/model/step_kind.hpp"
#include "runtime/records/listing.hpp"
#include "runtime/records/sealed_payload.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/run/callers.hpp"
#include "runtime/run/crash_loops.hpp"
#include "runtime/run/disk_room.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {

using keys::run_part;

namespace {

/// A restart reads no suspended run, so only the run's automation can tell it later that the clock
/// was ahead when the run set its timer.
void report_clock(context& ctx, const run_id& run) {
  // An automation saw the clock when it stamped the run. A watcher stamps its checks itself.
  constexpr duration close_enough = std::chrono::minutes{1};
  if (run.role() == run_role::check || std::chrono::abs(ctx.now - run.stamp) > close_enough)
    ctx.set_timer(clock_read{run});
}

} // namespace

json::value trigger_to_json(const trigger_facts& trigger, const payload_record& payload) {
  return stored_json(view_trigger(trigger, &payload));
}

run_state::run_state(context& current, run_memo& kept, const automation_record& automation,
                     run_record header, bool is_stored)
    : ctx(current), memo(kept), record(std::move(header)),
      workspace(current.workspaces->at(record.workspace)), is_private(automation.is_private),
      restores(automation.restores), current_version_number_(automation.version),
      creator_(automation.creator), transcript_{current.now, {}} {
  ctx.owner = {record.workspace, record.id.owner()};
  if (is_stored)
    stored_status_ = record.status;
  else
    ctx.rows.assume_unused(keys::parts(record.id));
}

const automation_version& run_state::version() {
  if (!version_)
    version_ = ctx.node.definitions().get(ctx.rows, record.id.automation, record.version);
  return *version_;
}

const automation_version& run_state::current_version() {
  if (current_version_number_ == record.version)
    return version();
  if (!current_version_)
    current_version_ =
        ctx.node.definitions().get(ctx.rows, record.id.automation, current_version_number_);
  return *current_version_;
}

const std::vector<step>& run_state::steps_within(const std::vector<item_place>& nest,
                                                 std::size_t depth) {
  const auto* steps = &version().definition.steps;
  for (std::size_t level = 0; level < depth; ++level)
    steps = &steps->at(nest[level].position).kind->list_for(nest[level].index);
  return *steps;
}

bool run_state::is_at_end(const cursor& at) {
  if (at.nest.empty() && !record.failure)
    return at.position >= version().definition.own_steps();
  return at.position == steps_within(at.nest, at.nest.size()).size();
}

bool run_state::is_execution(const cursor& at) {
  return step_at(at).kind->traits().is_execution();
}

std::string run_state::address_within(const std::vector<item_place>& nest, std::size_t depth,
                                      std::string_view id) {
  std::string address;
  for (std::size_t level = 0; level < depth; ++level) {
    const auto& outer = outer_step(nest, level);
    // A branch's number is left out, so that a retry finds its steps after branches were reordered.
    address += outer.kind->traits().nests == nesting::branches
                   ? outer.id + '.'
                   : fmt::format("{}[{}].", outer.id, nest[level].index);
  }
  return address.append(id);
}

std::optional<step_record> run_state::find_step(const std::string& address) const {
  if (const auto* changed = changed_step(address))
    return *changed;
  return load<step_record>(ctx.rows, keys::part(record.id, run_part::step, address));
}

const step_record* run_state::changed_step(const std::string& address) const {
  const auto found = changed_steps_.find(address);
  return found == changed_steps_.end() ? nullptr : &found->second;
}

step_record& run_state::edit_step(const std::string& address) {
  if (const auto found = changed_steps_.find(address); found != changed_steps_.end())
    return found->second;
  return put_step(address, load_existing<step_record>(
                               ctx.rows, keys::part(record.id, run_part::step, address)));
}

step_record& run_state::put_step(const std::string& address, step_record step) {
  return changed_steps_.insert_or_assign(address, std::move(step)).first->second;
}

shared_value parsed_value(context& ctx, const large_text& stored, std::string_view reading,
                          const std::function<json::value()>& parse) {
  if (!stored.has_blobs())
    return std::make_shared<json::value>(parse());
  return ctx.node.values().get(sha256(encode(stored).append(reading)), parse);
}

shared_value parsed_body(context& ctx, const large_text& origin, const stored_body& body) {
  const auto reading =
      fmt::format("body {} {} {}", body.always_lists, body.content_encoding, body.content_type);
  return parsed_value(ctx, origin, reading, [&] { return parse_stored(ctx.rows, body); });
}

shared_value run_state::trigger_of(const payload_record& payload) {
  auto value = trigger_to_json(record.trigger, payload);
  const auto& rule = version().definition.debounce;
  if (!payload.burst.empty())
    value.as_object()["burst"] = stored_json(ctx.rows, payload.burst);
  else if (rule && rule->collects) // A replay, or a run that was started by hand.
    value.as_object()["burst"].emplace_array().push_back(parse_stored(ctx.rows, payload.body));
  if (member(value, "burst") != nullptr)
    memo.bytes += parsed_bytes_for_byte * std::max(payload.burst.size(), payload.body.bytes.size());
  return std::make_shared<json::value>(std::move(value));
}

void run_state::load_payload() {
  const auto stored =
      load_existing<payload_record>(ctx.rows, keys::part(record.id, run_part::payload));
  // A member could otherwise read an old payload's secrets, by saving a version that sends it out.
  const auto opened = stored.sealed.empty()
                          ? std::nullopt
                          : std::optional{open_payload(ctx.rows, stored, ctx.node.sealer())};
  const bool is_true = opened && (opened->version == record.version || version().by_admin);
  const auto& payload = is_true ? opened->record : stored;
  // A compressed body may be far larger than its bytes.
  memo.has_large_payload = stored.body.bytes.has_blobs() || stored.sealed.has_blobs() ||
                           stored.body.bytes.size() > limits::least_blob_bytes ||
                           !payload.body.content_encoding.empty();
  if (!memo.has_large_payload)
    memo.bytes += parsed_bytes_for_byte * (stored.body.bytes.size() + stored.sealed.size());
  if (opened) {
    memo.masked_stimulus = parsed_body(ctx, stored.body.bytes, stored.body);
    memo.masked_trigger = trigger_of(stored);
    memo.payload_is_withheld = !is_true;
  }
  if (!memo.stimulus)
    memo.stimulus = parsed_body(ctx, is_true ? stored.sealed : stored.body.bytes, payload.body);
  if (!memo.trigger)
    memo.trigger = trigger_of(payload);
}

const json::value& run_state::stimulus() {
  if (!memo.stimulus)
    load_payload();
  return *memo.stimulus;
}

const json::value& run_state::trigger() {
  if (memo.trigger)
    return *memo.trigger;
  // The body may be large, and is needed only if the true headers are sealed with it.
  const auto stored =
      load_existing<payload_record>(ctx.rows, keys::part(record.id, run_part::payload));
  if (stored.sealed.empty()) {
    memo.trigger = trigger_of(stored);
    memo.bytes += parsed_bytes_for_byte * (stored.headers.size() + stored.query.size());
  } else {
    load_payload();
  }
  return *memo.trigger;
}

const json::value& run_state::shown_stimulus() {
  const auto& whole = stimulus();
  return memo.masked_stimulus ? *memo.masked_stimulus : whole;
}

const json::value& run_state::shown_trigger() {
  const auto& whole = trigger();
  return memo.masked_trigger ? *memo.masked_trigger : whole;
}

void run_state::warn(const std::string& step, std::string message) {
  constexpr std::size_t most_kept = 100;
  constexpr std::size_t longest_warning = 1000;
  mask(message);
  run_warning warning{step, shorten(message, longest_warning)};
  if (record.warnings < most_kept) {
    auto key = keys::part(record.id, run_part::warnings);
    auto kept = record.warnings == 0 ? std::vector<run_warning>{}
                                     : load_existing<std::vector<run_warning>>(ctx.rows, key);
    if (std::ranges::count(kept, warning) > 0)
      return;
    kept.push_back(warning);
    ctx.rows.put(std::move(key), kept);
  }
  ++record.warnings;
  note(step, entries::warning{warning.message});
}

void run_state::note(std::string step, const entries::entry& entry) {
  transcript_.entries.push_back(entries::to_stored(std::move(step), entry));
}

void run_state::report(trust_report::event what, std::optional<action_class> classed_as) {
  if (record.dry_run || record.id.role() != run_role::work)
    return;
  ctx.set_timer(trust_reported{record.id, ++record.calls, {what, classed_as, record.version}});
}

void run_state::wake_calls_in_line() {
  for (auto& at : record.cursors)
    if (at.step.phase == step_phase::in_line)
      at.step.phase = step_phase::ready;
}

std::size_t run_state::pending_bytes() const {
  auto bytes = ctx.rows.bytes_written();
  for (const auto& [address, step] : changed_steps_)
    bytes += step.output.row_size() + step.sealed_output.row_size();
  return bytes;
}

void run_state::update_status() {
  if (record.status != run_status::running && !is_suspended(record.status))
    return;
  const auto any_in = [this](auto... phases) {
    return std::any_of(record.cursors.begin(), record.cursors.end(),
                       [&](const cursor& at) { return ((at.step.phase == phases) || ...); });
  };
  const auto has_child_at_work = [](const cursor& at) {
    return at.step.child && at.step.child->is_at_work;
  };
  if (any_in(step_phase::ready, step_phase::calling, step_phase::backing_off, step_phase::reserving,
             step_phase::awaiting_budget, step_phase::awaiting_room, step_phase::entering,
             step_phase::evaluating) ||
      find_cursor(has_child_at_work) != nullptr)
    record.status = run_status::running;
  else if (any_in(step_phase::awaiting_approval))
    record.status = run_status::awaiting_approval;
  else
    record.status = run_status::waiting;
}

void run_state::update_clocks() {
  // The time in which a run only waits for the disk is not its own.
  const bool is_open = !record.cursors.empty() && !only_waits_for_room(*this);
  const auto has_resting_child = [](const cursor& at) {
    return at.step.child && !at.step.child->is_clock_running;
  };
  const bool waits_for_people =
      record.status == run_status::awaiting_approval ||
      (record.status == run_status::waiting && find_cursor(has_resting_child) != nullptr);
  record.wall_clock.set_running(
      is_open && (!waits_for_people || version().definition.budget.count_approval_time), ctx.now);
  const auto is_at_work = [this](const cursor& at) {
    return at.step.phase == step_phase::calling && is_execution(at);
  };
  record.execution.set_running(find_cursor(is_at_work) != nullptr, ctx.now);
}

/// One timer row stands for the nearest of the run's deadlines.
void run_state::update_timer() {
  auto due = never;
  if (!stopping())
    for (const auto& at : record.cursors)
      due = std::min(due, at.next_wake());
  const auto waits_for_another_actor = [this](const cursor& at) {
    const auto phase = at.step.phase;
    // A script has a limit of its own, so only a clock that is nearly out is worth a timer.
    if (phase == step_phase::evaluating)
      return record.wall_clock.reaches(version().definition.budget.wall_clock) <
             ctx.now + std::chrono::hours{1};
    return is_queued(phase) || phase == step_phase::awaiting_child ||
           ((may_wait_long || record.caller) &&
            (phase == step_phase::reserving || phase == step_phase::entering));
  };
  // Otherwise a call's own time-out brings the run back by then, or `kept_waiting` does.
  if (due != never || is_suspended(record.status) ||
      find_cursor(waits_for_another_actor) != nullptr)
    due = std::min(due, record.wall_clock.reaches(version().definition.budget.wall_clock));
  if (due == record.timer_due)
    return;
  if (record.timer_due != never)
    ctx.cancel_timer(wake_run{record.id, record.timer_due});
  if (due != never) {
    ctx.set_timer(wake_run{record.id, due});
    report_clock(ctx, record.id);
  }
  record.timer_due = due;
}

void run_state::announce_ending() {
  if (record.dry_run || record.id.role() == run_role::reply)
    return;
  const auto event = record.status == run_status::succeeded ? event_type::run_succeeded
                     : record.status == run_status::failed  ? event_type::run_failed
                                                            : event_type::run_cancelled;
  if (record.id.role() == run_role::work) {
    const auto view = [&] { return view_run_for_event(ctx.rows, ctx.node, record); };
    announce(ctx, record.workspace, record.automation, event, view, record.trigger.depth);
    if (record.status == run_status::succeeded && record.warnings > 0)
      announce(ctx, record.workspace, record.automation, event_type::run_warned, view,
               record.trigger.depth);
  }
  const auto view_cause = [&] {
    return object_writer{view_error(record.error)}
        .text("automation", record.automation)
        .text("run_id", to_string(record.id))
        .finish();
  };
  if (record.error && is_out_of_money(record.error->cause))
    announce(ctx, record.workspace, record.automation, event_type::budget_exhausted, view_cause,
             record.trigger.depth);
}

std::optional<run_report> run_state::save() {
  update_status();
  update_clocks();
  update_timer();
  update_crash_history(*this);
  tell_caller(*this);
  secrets.save();
  for (const auto& key : used_results)
    memo.evaluated.erase(key);
  for (const auto& [address, step] : changed_steps_)
    ctx.rows.put(keys::part(record.id, run_part::step, address), step);
  if (!transcript_.entries.empty()) {
    record.entries += transcript_.entries.size();
    ctx.rows.put(keys::part(record.id, run_part::transcript, {}, record.entries), transcript_);
  }
  if (has_ended(record.status))
    announce_ending();
  std::optional<run_report> report;
  const bool has_news = record.cost != record.reported_cost || record.id.role() == run_role::check;
  if (has_ended(record.status) || (is_suspended(record.status) && has_news)) {
    report = {record.status, record.cost - record.reported_cost, record.ticket, record.dry_run};
    record.reported_cost = record.cost;
  }
  count_stored_bytes(*this);
  relist_run(ctx.rows, record, stored_status_, record.status);
  ctx.rows.put(keys::run(record.id), record);
  return report;
}

} // namespace reeve
