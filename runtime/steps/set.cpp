#include "runtime/steps/set.hpp"

#include "runtime/run/approvals.hpp"
#include "runtime/run/rendering.hpp"
#include "runtime/run/runnable_step.hpp"
#include "runtime/run/step_endings.hpp"

namespace reeve {
namespace {

struct set_step final : runnable_step {
  value_template value;

  [[nodiscard]] step_traits traits() const override { return {.is_instant = true}; }

  void begin(const active_step& step) const override {
    const auto* source = step.spec.approval ? nullptr : value.only_path();
    // A large output is passed on by naming its blobs, with no need to parse them.
    if (auto same = source != nullptr ? step.data().output_in_blobs(*source) : std::nullopt)
      return finish_step_with_text(step, *std::move(same));
    const auto output = render_guarded(step.data(), value);
    const auto show = [&] {
      return json::object{{"value", is_sensitive(step) ? json::value(hidden_credential)
                                                       : copy_of(output->shown())}};
    };
    if (succeeded(step, output) && is_cleared(step, "set", show))
      finish_step_guarded(step, *output);
  }
};

step_kind_ptr read_set(const reading::field& source, const reading::step_position& at) {
  auto set = std::make_shared<set_step>();
  set->value = read_value_template(source, at.sees());
  return set;
}

} // namespace

const step_reader set_reader{.key = "set", .read = read_set, .takes_null = true};

} // namespace reeve
