#include "runtime/steps/flow/repeat.hpp"

#include "runtime/api/entries.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/run/approvals.hpp"
#include "runtime/run/conditions.hpp"
#include "runtime/run/nested_lists.hpp"
#include "runtime/run/runnable_step.hpp"
#include "runtime/run/step_endings.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

constexpr std::string_view until_label = "its `until`";

/// `loop_progress::started` counts the rounds that have begun, also in the runs that this one
/// retries.
struct repeat_step final : runnable_step {
  step_list body{"repeat.steps", {}};
  condition until;
  std::optional<duration> every;
  std::uint32_t most_rounds = 100;

  [[nodiscard]] step_traits traits() const override { return {.nests = nesting::rounds}; }
  [[nodiscard]] std::span<const step_list> lists() const override { return {&body, 1}; }
  [[nodiscard]] const std::vector<step>& list_for(std::uint32_t /*index*/) const override {
    return body.steps;
  }
  [[nodiscard]] wait_length fixed_wait() const override { return fixed_wait_of(body.steps); }

  void begin(const active_step& step) const override {
    if (step.at.step.loop)
      return after_round(step);
    if (!is_cleared(step, "repeat"))
      return;
    // A retry goes on with the last round that began. If `max` was reached, it gets as many again.
    const auto earlier = step.record().rounds;
    open_loop(step, most_rounds + (earlier >= most_rounds ? earlier : 0)).started =
        earlier > 0 ? earlier - 1 : 0;
    begin_round(step);
  }

  void check_call(const active_step& step) const override { check_calls_in(step, 0); }

  static void begin_round(const active_step& step) {
    auto& loop = step.at.step.loop.value();
    step.record().rounds = ++loop.started;
    step.record().status = step_status::running;
    open_list(step, loop.started - 1);
  }

  void on_inner_end(const active_step& step, cursor& inner,
                    const std::optional<run_error>& error) const override {
    step.at.step.loop.value().last_output = inner.last_output;
    close_list(step, inner);
    if (error)
      step_failed(step, *error);
  }

  void after_round(const active_step& step) const {
    const auto& loop = step.at.step.loop.value();
    auto nest = step.at.nest;
    nest.push_back({step.at.position, loop.started - 1});
    const run_scope data{step.run, std::move(nest)};
    const auto holds = test_condition(step, until, data, until_label);
    if (!holds)
      return;
    if (*holds)
      finish_step_with_text(step, last_output_of(step.run, {.last_output = loop.last_output}));
    else if (loop.started >= loop.total)
      step_failed(
          step, error_cause::step_error,
          fmt::format("`until` did not hold in {} round{}, which is its `max`; in the last, {}",
                      loop.started, loop.started == 1 ? "" : "s",
                      explain_false(until, data, until_label)));
    else if (step.at.is_halted)
      step_failed(step, halted_error());
    else
      pause(step);
  }

  void pause(const active_step& step) const {
    if (!every)
      return on_wake(step);
    if (step.run.record.dry_run) {
      const auto reason =
          fmt::format("for {}, and then take another round", format_duration(*every));
      step.note(entries::rehearsed{.would = "wait", .reason = reason});
      return withhold_step(step, "`until` does not hold yet, and a dry run does not wait");
    }
    const auto next = step.time() + *every;
    step.note(entries::waiting{.until = next, .reason = "`until` does not hold yet"});
    step.record().status = step_status::waiting;
    step.at.step.phase = step_phase::sleeping;
    step.at.step.plan_wake(std::min(next, step.at.step.loop.value().deadline), step.time());
  }

  void on_wake(const active_step& step) const override {
    step.at.step.wake_at = never;
    if (step.at.step.loop.value().deadline <= step.time())
      step_failed(step, error_cause::timeout, "the `repeat` ran out of time before `until` held");
    else
      begin_round(step);
  }
};

step_kind_ptr read_repeat(const reading::field& source, const reading::step_position& at) {
  reading::object_reader keys{source};
  auto made = std::make_shared<repeat_step>();
  made->body.steps = read_nested_steps(keys.require("steps"), at);
  made->until = read_condition(keys.require("until"), at.sees(), fmt::format("{}.until", at.id))
                    .value_or(condition{});
  made->every = keys.get("every").positive_span();
  made->most_rounds = keys.get_or_fill("max", std::int64_t{made->most_rounds})
                          .count(1, limits::rounds_in_repeat)
                          .value_or(made->most_rounds);
  finish_kind(keys);
  return made;
}

std::vector<const json::value*> find_round(const json::value& source) {
  return {member(source, "steps")};
}

} // namespace

const step_reader repeat_reader{.key = "repeat", .read = read_repeat, .find_lists = find_round};

} // namespace reeve
