#include "runtime/steps/set.hpp"

#include "runtime/definition/scripts.hpp"
#include "runtime/run/approvals.hpp"
#include "runtime/run/edits.hpp"
#include "runtime/run/runnable_step.hpp"
#include "runtime/run/step_endings.hpp"

#include <re2/re2.h>

namespace reeve {
namespace {

/// A `code` step is a `set` whose one template is its script's result.
struct set_step final : runnable_step {
  value_template value;
  bool is_code = false;

  [[nodiscard]] step_traits traits() const override {
    return {.is_instant = true, .is_script = is_code, .takes_edits = true};
  }

  static json::object show(const active_step& step, const guarded_value& output) {
    return {
        {"value", is_sensitive(step) ? json::value(hidden_credential) : copy_of(output.shown())}};
  }

  void begin(const active_step& step) const override {
    const auto edited = with_edits(step, value);
    const auto* source = step.spec.approval ? nullptr : edited.only_path();
    // A large output is passed on by naming its blobs, with no need to parse them.
    if (auto same = source != nullptr ? step.data().output_in_blobs(*source) : std::nullopt)
      return finish_step_with_text(step, *std::move(same));
    const auto output = render_guarded(step.data(), edited);
    if (succeeded(step, output) &&
        is_cleared(step, step.spec.kind_name, [&] { return show(step, *output); }))
      finish_step_guarded(step, *output);
  }

  [[nodiscard]] revision revise(const active_step& step, wanted_changes wanted) const override {
    if (is_sensitive(step))
      throw unfit_change{
          {"edits", "the step is `sensitive`, so its value cannot be seen or changed"}};
    const auto render = [&](const scope& data) { return with_edits(step, value).render(data); };
    return edit_value(step, std::move(wanted), value, render, [&] {
      return describe_question(step, step.spec.kind_name,
                               show(step, *render_guarded(step.data(), render)));
    });
  }
};

step_kind_ptr read_set(const reading::field& source, const reading::step_position& at) {
  auto set = std::make_shared<set_step>();
  set->value = read_value_template(source, at.sees());
  return set;
}

step_kind_ptr read_code(const reading::field& source, const reading::step_position& at) {
  static const RE2 hole{
      R"(\{\{=?\s*(?:stimulus|trigger|steps|item|vars|run|secrets)[.\[][^{}]*\}\})"};
  auto code = std::make_shared<set_step>();
  code->is_code = true;
  const auto text = source.filled_text();
  if (!text)
    return code;
  if (RE2::PartialMatch(*text, hole))
    source.warn(
        "`code` takes no templates, so {{ }} is not filled in; name the value itself, as in "
        "`stimulus.total`");
  code->value = value_template::of(read_script(source, script::form::body, *text, at.sees()));
  return code;
}

} // namespace

const step_reader set_reader{.key = "set", .read = read_set, .takes_null = true};
const step_reader code_reader{.key = "code", .read = read_code};

} // namespace reeve
