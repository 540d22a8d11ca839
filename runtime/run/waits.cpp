#include "runtime/run/waits.hpp"

#include "runtime/records/stored_text.hpp"
#include "runtime/run/approvals.hpp"
#include "runtime/views/object_writer.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

using keys::run_part;

constexpr std::size_t most_unread_events = 1000;

result<instant> end_of(const active_step& step, const wait_step& wait) {
  const auto text = (wait.span ? *wait.span : *wait.until).render_text(step.data());
  if (!text)
    return text.error();
  if (wait.until)
    return parse_time(*text);
  const auto span = parse_duration(*text);
  if (!span)
    return span.error();
  return step.time() + *span;
}

void suspend(const active_step& step, step_phase phase, instant until) {
  const auto limit = step.spec.timeout ? step.time() + *step.spec.timeout : never;
  step.at.step.phase = phase;
  step.at.step.wake_at = std::min(until, limit);
  step.at.step.wake_is_timeout = limit < until;
  step.record().status = step_status::waiting;
}

bool wants(const wait_step& wait, const json::value& event) {
  return !wait.event_filter || wait.event_filter->matches(value_scope{event});
}

/// The oldest event that came early and fits, as JSON.
std::optional<std::string> take_early_event(run_state& run, const wait_step& wait) {
  auto& rows = run.now.rows;
  auto inbox_key = keys::part(run.record.id, run_part::event_inbox, wait.event);
  auto inbox = load<event_inbox>(rows, inbox_key).value_or(event_inbox{});
  for (const auto number : inbox.unread) {
    auto key = keys::part(run.record.id, run_part::event, wait.event, number);
    auto event = load_existing<std::string>(rows, key);
    if (!wants(wait, stored_json(event)))
      continue;
    std::erase(inbox.unread, number);
    rows.erase(std::move(key));
    rows.put(std::move(inbox_key), inbox);
    return event;
  }
  return std::nullopt;
}

bool keep_event(run_state& run, const std::string& name, const json::value& data) {
  auto& rows = run.now.rows;
  auto inbox_key = keys::part(run.record.id, run_part::event_inbox, name);
  auto inbox = load<event_inbox>(rows, inbox_key).value_or(event_inbox{});
  if (inbox.unread.size() == most_unread_events)
    return false;
  inbox.unread.push_back(++inbox.received);
  rows.put(keys::part(run.record.id, run_part::event, name, inbox.received), to_json(data));
  rows.put(std::move(inbox_key), inbox);
  return true;
}

bool any_waits_for(const std::vector<step>& steps, std::string_view name) {
  return std::any_of(steps.begin(), steps.end(), [&](const step& one) {
    if (const auto* loop = std::get_if<each_step>(&one.kind))
      return any_waits_for(loop->steps, name);
    const auto* wait = std::get_if<wait_step>(&one.kind);
    return wait != nullptr && wait->event == name;
  });
}

cursor* first_waiting_for(run_state& run, const std::string& name, const json::value& data) {
  for (auto& at : run.record.cursors) {
    if (at.step.phase != step_phase::awaiting_event)
      continue;
    const auto& wait = std::get<wait_step>(active_step{run, at}.spec.kind);
    if (wait.event == name && wants(wait, data))
      return &at;
  }
  return nullptr;
}

} // namespace

void take(const active_step& step, const wait_step& wait) {
  if (!is_cleared(step, "wait"))
    return;
  if (!wait.event.empty()) {
    if (auto early = take_early_event(step.run, wait))
      return finish_step_with_text(step, *std::move(early));
    if (step.run.record.rehearsal)
      return withhold_step(
          step, fmt::format("a rehearsal does not wait for the event \"{}\"", wait.event));
    step.note("waiting", object_writer{}.text("event", wait.event).finish());
    return suspend(step, step_phase::awaiting_event, never);
  }
  const auto until = end_of(step, wait);
  if (!succeeded(step, until))
    return;
  if (step.run.record.rehearsal)
    step.note("rehearsed", object_writer{}
                               .text("would", "wait")
                               .text("reason", "until " + format_time(*until))
                               .finish());
  if (*until <= step.time() || step.run.record.rehearsal)
    return finish_step_with_text(step, {});
  step.note("waiting", object_writer{}.time("until", *until).finish());
  suspend(step, step_phase::sleeping, *until);
}

void end_wait(const active_step& step) {
  if (!step.at.step.wake_is_timeout)
    return finish_step_with_text(step, {});
  const auto& event = std::get<wait_step>(step.spec.kind).event;
  const auto timeout = format_duration(step.spec.timeout.value());
  step_failed(step, error_cause::timeout,
              event.empty() ? fmt::format("the wait is longer than its timeout of {}", timeout)
                            : fmt::format("no event \"{}\" came within {}", event, timeout));
}

void receive_event(run_state& run, const feed_event& event) {
  if (!any_waits_for(run.version().definition.steps, event.name))
    return run.now.refuse(422, "No step of this run waits for an event of that name.",
                          {{"name", fmt::format("no `wait` has `event: {}`", event.name)}});
  auto data = event.data;
  run.mask(data);
  auto* waiting = first_waiting_for(run, event.name, data);
  if (waiting == nullptr && !keep_event(run, event.name, data))
    return run.now.refuse(
        429, fmt::format("This run already holds {} events of that name that no step has taken.",
                         most_unread_events));
  run.note("event", waiting != nullptr ? waiting->step.address : "",
           object_writer{}.text("name", event.name).finish());
  if (waiting != nullptr)
    finish_step({run, *waiting}, data);
  run.now.respond(202, R"({"accepted":true})");
}

} // namespace reeve
