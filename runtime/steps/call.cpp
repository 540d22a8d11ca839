#include "runtime/steps/call.hpp"

#include "runtime/base/text.hpp"
#include "runtime/definition/resource.hpp"
#include "runtime/run/approvals.hpp"
#include "runtime/run/child_runs.hpp"
#include "runtime/run/edits.hpp"
#include "runtime/run/runnable_step.hpp"
#include "runtime/run/step_endings.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

/// The step itself does nothing outside Reeve. Each action of its child passes the gate.
struct call_step final : runnable_step {
  std::string automation;
  value_template input; ///< `with`
  bool waits = true;

  [[nodiscard]] step_traits traits() const override { return {.takes_edits = true}; }
  [[nodiscard]] std::string describe(const step& spec) const override {
    return fmt::format("{} (calls {})", spec.id, automation);
  }

  [[nodiscard]] json::object show(const guarded_value& given) const {
    return {{"automation", automation}, {"args", copy_of(given.shown())}};
  }

  void begin(const active_step& step) const override {
    const auto source = with_edits(step, input);
    const auto given =
        render_for_call(step, [&](const scope& data) { return source.render(data); });
    if (succeeded(step, given) && is_cleared(step, "call", [&] { return show(*given); }))
      call_automation(step, automation, *given, waits);
  }

  [[nodiscard]] revision revise(const active_step& step, wanted_changes wanted) const override {
    const auto render = [&](const scope& data) { return with_edits(step, input).render(data); };
    return edit_value(step, std::move(wanted), input, render, [&] {
      return describe_question(step, "call", show(*render_guarded(step.data(), render)));
    });
  }
};

step_kind_ptr read_call(const reading::field& source, const reading::step_position& at) {
  reading::object_reader keys{source};
  auto made = std::make_shared<call_step>();
  const auto automation = keys.require("automation");
  if (const auto name = automation.text();
      name && check_name(automation, reading::automation_kind, *name))
    made->automation = *name;
  const auto input = keys.get("with");
  if (input && is_text(input.value()))
    input.value() = std::string{trim(input.value().get_string())};
  made->input =
      input ? read_value_template(input, at.sees()) : *value_template::parse(json::object{});
  made->waits = keys.get("wait").flag().value_or(true);
  for (const std::string_view key : {"args", "inputs"})
    keys.misplaced(key, "is called `with`");
  finish_kind(keys);
  return made;
}

} // namespace

const step_reader call_reader{.key = "call", .read = read_call, .target_keys = {"automation"}};

} // namespace reeve
