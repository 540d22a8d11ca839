#include "runtime/steps/flow/on_failure.hpp"

#include "runtime/run/nested_lists.hpp"
#include "runtime/run/runnable_step.hpp"
#include "runtime/run/step_endings.hpp"

namespace reeve {
namespace {

struct on_failure_step final : runnable_step {
  step_list body;

  [[nodiscard]] std::span<const step_list> lists() const override { return {&body, 1}; }
  [[nodiscard]] std::string describe(const step& /*spec*/) const override {
    return "and only if a run fails";
  }

  void begin(const active_step& step) const override {
    open_loop(step, 1);
    open_list(step, 0);
  }

  void on_inner_end(const active_step& step, cursor& inner,
                    const std::optional<run_error>& error) const override {
    close_list(step, inner);
    if (error)
      step_failed(step, *error);
    else
      finish_step_with_text(step, {});
  }
};

} // namespace

step_kind_ptr make_on_failure(std::vector<step> steps) {
  auto made = std::make_shared<on_failure_step>();
  made->body.steps = std::move(steps);
  return made;
}

} // namespace reeve
