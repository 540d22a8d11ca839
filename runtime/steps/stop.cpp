#include "runtime/steps/stop.hpp"

#include "runtime/run/approvals.hpp"
#include "runtime/run/rendering.hpp"
#include "runtime/run/runnable_step.hpp"
#include "runtime/run/step_endings.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

struct stop_step final : runnable_step {
  std::optional<value_template> value; ///< None for a bare `stop:`.

  [[nodiscard]] step_traits traits() const override {
    return {.is_instant = true, .ends_run = true};
  }

  [[nodiscard]] std::string describe(const step& spec) const override {
    return fmt::format("{} ({} the run)", spec.id, spec.condition ? "may end" : "ends");
  }

  void begin(const active_step& step) const override {
    try {
      finish_once_cleared(step);
    } catch (const withheld_output& needed) {
      // A real run would end here, so a dry run does too, though it cannot make the output.
      step.record().reason =
          fmt::format("it ends the run, but needs the output of {}, which a dry run does not have",
                      needed.step);
      step.run.record.lacks_output = true;
      finish_run(step, std::nullopt);
    }
  }

  void finish_once_cleared(const active_step& step) const {
    if (!value) {
      if (is_cleared(step, "stop"))
        finish_run(step, std::nullopt);
      return;
    }
    const auto output = render_guarded(step.data(), *value);
    const auto show = [&] {
      return json::object{
          {"value", is_sensitive(step) ? json::value(hidden_credential) : output->shown()}};
    };
    if (succeeded(step, output) && is_cleared(step, "stop", show))
      finish_run(step, *output);
  }
};

step_kind_ptr read_stop(const reading::field& source, const reading::step_position& at) {
  if (!at.concurrent_in.empty())
    source.refuse(fmt::format("`stop` ends the whole run, so it cannot be inside `{0}`; put it "
                              "after the `{0}`, or skip steps with `if`",
                              at.concurrent_in));
  if (at.after_failure)
    source.refuse("a run that has failed cannot succeed, so `stop` cannot be in `on_failure`; skip "
                  "steps with `if`");
  if (source.value() == json::value(false))
    source.warn("this still ends the run, with the output false; to go on, give the step an `if`");
  auto stop = std::make_shared<stop_step>();
  if (!source.value().is_null())
    stop->value = read_value_template(source, at.sees());
  return stop;
}

} // namespace

const step_reader stop_reader{.key = "stop", .read = read_stop, .takes_null = true};

} // namespace reeve
