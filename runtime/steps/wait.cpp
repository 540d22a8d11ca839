#include "runtime/steps/wait.hpp"

#include "runtime/api/entries.hpp"
#include "runtime/base/text.hpp"
#include "runtime/formats/wording.hpp"
#include "runtime/run/approvals.hpp"
#include "runtime/run/rendering.hpp"
#include "runtime/run/step_endings.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

using keys::run_part;

constexpr std::size_t max_event_length = 128;
constexpr std::size_t most_unread_events = 1000;

std::optional<text_template> read_wait_span(const reading::field& source,
                                            const reading::step_position& at) {
  if (source && !is_text(source.value())) {
    source.span();
    return std::nullopt;
  }
  auto span = read_text_template(source, at.sees());
  if (span && span->holes().empty())
    source.span();
  return span;
}

std::optional<text_template> read_wait_time(const reading::field& source,
                                            const reading::step_position& at) {
  auto time = read_text_template(source, at.sees());
  if (time && time->holes().empty())
    source.accept(parse_time(time->literal_prefix()));
  return time;
}

std::string read_event_name(const reading::field& source) {
  const auto name = source.text();
  if (name && (name->size() > max_event_length || !reading::is_word(*name, "_-.:")))
    source.refuse(fmt::format("an event's name is 1 to {} letters, digits and `_-.:`, and takes no "
                              "template",
                              max_event_length));
  return name.value_or("");
}

step_kind_ptr read_wait(const reading::field& source, const reading::step_position& at) {
  reading::object_reader keys{source};
  const auto span = keys.get("for");
  const auto until = keys.get("until");
  const auto event = keys.get("event");
  const auto test = keys.get("filter");
  if (keys.is_object() && (span ? 1 : 0) + (until ? 1 : 0) + (event ? 1 : 0) != 1)
    source.refuse("`wait` takes exactly one of `for`, `until` and `event`");
  if (test && !event)
    test.refuse("`filter` chooses among events, so it needs `event`");
  auto wait = std::make_shared<wait_step>();
  wait->span = read_wait_span(span, at);
  wait->until = read_wait_time(until, at);
  wait->event = read_event_name(event);
  wait->event_filter = read_payload_filter(test);
  finish_kind(keys);
  return wait;
}

bool is_fixed(const std::optional<text_template>& time) {
  return !time || time->holes().empty();
}

result<instant> end_of(const active_step& step, const wait_step& wait) {
  const auto data = step.data();
  const auto end = [&]() -> result<instant> {
    const auto text = (wait.span ? *wait.span : *wait.until).render_text(data);
    if (!text)
      return text.error();
    if (wait.until)
      return parse_time(*text);
    const auto span = parse_duration(*text);
    return span ? result<instant>{step.time() + *span} : span.error();
  }();
  return end ? end : fault{unless_hidden(data, end.error().message, "it cannot wait for")};
}

void suspend(const active_step& step, step_phase phase, instant until) {
  const auto limit = step.spec.timeout ? step.time() + *step.spec.timeout : never;
  step.at.step.phase = phase;
  step.at.step.plan_wake(std::min(until, limit), step.time());
  step.at.step.wake_is_timeout = limit < until;
  step.record().status = step_status::waiting;
}

bool wants(const wait_step& wait, const json::value& event) {
  const auto passes = wait.event_filter ? wait.event_filter->decide(value_scope{event}) : true;
  return passes && *passes;
}

/// Whether a step that is `sensitive`, or is nested in one that is, takes events of that name.
bool is_sensitive_event(run_state& run, std::string_view name) {
  const auto takes_it = [name](const step& one) { return runnable(one).takes_event(name); };
  const auto hides_it = [&](const step& one) {
    return one.sensitive && first_step_where({&one, 1}, takes_it) != nullptr;
  };
  return first_step_where(run.version().definition.steps, hides_it) != nullptr;
}

std::string why_unwanted(run_state& run, const wait_step& wait, const json::value& event) {
  guarded_value data{event};
  run.secrets.guard(data);
  const std::string refusal = "it does not pass the `filter`";
  const bool is_hidden = data.masked || is_sensitive_event(run, wait.event);
  return is_hidden ? refusal
                   : refusal + ": " + wait.event_filter.value().explain(value_scope{event});
}

/// The oldest event that came early and fits. Fails with why the newest does not, if any.
result<json::value> take_early_event(run_state& run, const wait_step& wait) {
  auto& rows = run.ctx.rows;
  auto inbox_key = keys::part(run.record.id, run_part::event_inbox, wait.event);
  auto inbox = load<event_inbox>(rows, inbox_key).value_or(event_inbox{});
  fault none;
  for (const auto number : inbox.unread) {
    auto key = keys::part(run.record.id, run_part::event, wait.event, number);
    auto event = run.secrets.open(load_existing<large_text>(rows, key));
    if (!wants(wait, event)) {
      if (number == inbox.unread.back())
        none.message = "one came early, but " + why_unwanted(run, wait, event);
      continue;
    }
    std::erase(inbox.unread, number);
    rows.erase(std::move(key));
    rows.put(std::move(inbox_key), inbox);
    return event;
  }
  return none;
}

bool keep_event(run_state& run, const std::string& name, const json::value& data) {
  auto& rows = run.ctx.rows;
  auto inbox_key = keys::part(run.record.id, run_part::event_inbox, name);
  auto inbox = load<event_inbox>(rows, inbox_key).value_or(event_inbox{});
  if (inbox.unread.size() == most_unread_events)
    return false;
  inbox.unread.push_back(++inbox.received);
  rows.put(keys::part(run.record.id, run_part::event, name, inbox.received),
           large_text{run.secrets.seal_if_hidden(copy_of(data), is_sensitive_event(run, name))});
  rows.put(std::move(inbox_key), inbox);
  return true;
}

/// Fails with why no step takes the event.
result<cursor*> first_waiting_for(run_state& run, const std::string& name,
                                  const json::value& data) {
  const wait_step* unwilling = nullptr;
  for (auto& at : run.record.cursors) {
    if (at.step.phase != step_phase::awaiting_event)
      continue;
    const auto* wait = kind_if<wait_step>(run.step_at(at));
    if (wait == nullptr || wait->event != name)
      continue;
    if (wants(*wait, data))
      return &at;
    unwilling = wait;
  }
  return fault{unwilling != nullptr ? why_unwanted(run, *unwilling, data)
                                    : "no step waits for it yet, so it is kept"};
}

void note_dry_run_wait(const active_step& step, const std::string& reason) {
  step.note(entries::rehearsed{.would = "wait", .reason = reason});
}

void wait_for_event(const active_step& step, const wait_step& wait) {
  auto early = take_early_event(step.run, wait);
  if (early)
    return finish_step(step, *std::move(early));
  if (step.run.record.dry_run) {
    note_dry_run_wait(step, fmt::format("for the event \"{}\"", wait.event));
    return withhold_step(step,
                         fmt::format("a dry run does not wait for the event \"{}\"", wait.event));
  }
  step.note(entries::waiting{.event = wait.event, .reason = early.error().message});
  suspend(step, step_phase::awaiting_event, never);
}

} // namespace

const step_reader wait_reader{.key = "wait", .read = read_wait};

step_traits wait_step::traits() const {
  return {.waits_for_date = until.has_value(), .is_fixed_wait = is_fixed(span) && is_fixed(until)};
}

wait_length wait_step::fixed_wait() const {
  if (!span || !is_fixed(span))
    return {};
  const auto length = parse_duration(span->literal_prefix());
  return length ? *length : duration{};
}

void wait_step::begin(const active_step& step) const {
  if (!is_cleared(step, "wait"))
    return;
  if (!event.empty())
    return wait_for_event(step, *this);
  const auto end = end_of(step, *this);
  if (!succeeded(step, end))
    return;
  if (step.run.record.dry_run)
    note_dry_run_wait(step, "until " + format_time(*end));
  if (*end <= step.time() || step.run.record.dry_run)
    return finish_step_with_text(step, {});
  step.note(entries::waiting{.until = *end});
  suspend(step, step_phase::sleeping, *end);
}

void wait_step::on_wake(const active_step& step) const {
  if (!step.at.step.wake_is_timeout)
    return finish_step_with_text(step, {});
  const auto timeout = format_duration(step.spec.timeout.value());
  step_failed(step, error_cause::timeout,
              event.empty() ? fmt::format("the wait is longer than its timeout of {}", timeout)
                            : fmt::format("no event \"{}\" came within {}", event, timeout));
}

bool wait_step::takes_event(std::string_view name) const {
  return event == name;
}

void wait_step::on_event(run_state& run, const feed_event& sent) const {
  const auto& data = sent.data;
  const auto waiting = first_waiting_for(run, sent.name, data);
  if (!waiting && !keep_event(run, sent.name, data))
    return run.ctx.refuse(
        response_code::too_many,
        fmt::format("This run already holds {} events of that name that no step has taken.",
                    most_unread_events));
  if (waiting) {
    const active_step step{run, **waiting};
    step.note(entries::event{.name = sent.name});
    finish_step(step, data);
  } else {
    run.note({}, entries::event{.name = sent.name, .reason = waiting.error().message});
  }
  run.ctx.respond(response_code::accepted, R"({"accepted":true})");
}

} // namespace reeve
