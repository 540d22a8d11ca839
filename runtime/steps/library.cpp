#include "runtime/steps/library.hpp"

#include "runtime/base/file_value.hpp"
#include "runtime/formats/folder_paths.hpp"
#include "runtime/run/action_pipeline.hpp"
#include "runtime/run/rendering.hpp"
#include "runtime/run/runnable_step.hpp"
#include "runtime/run/step_endings.hpp"
#include "runtime/steps/shared/carried_files.hpp"
#include "runtime/steps/shared/results.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

result<json::value> render_library_call(const text_template& place,
                                        const std::optional<value_template>& from,
                                        const scope& data) {
  const auto path = place.render_text(data);
  if (!path)
    return path.error();
  json::object arguments{{"path", *path}};
  if (from) {
    auto content = from->render(data);
    if (!content)
      return content;
    arguments["from"] = *std::move(content);
  }
  return arguments;
}

result<library_request> library_request_for(const active_step& step, const guarded_value& given) {
  library_request request{to_string(step.run.record.workspace),
                          std::string{text_member(given.value, "path")}};
  if (!is_folder_path(request.path))
    return fault{not_a_folder_path(request.path)};
  const auto* from = member(given.value, "from");
  if (from == nullptr) {
    request.secrecy = secrecy_of(step);
    return request;
  }
  const fault hidden{"`from` is hidden or holds a secret, and everybody in the workspace can read "
                     "the Library"};
  if (is_text(*from)) {
    if (const auto* shown = member(given.shown(), "from"); shown == nullptr || *shown != *from)
      return hidden;
    request.put = to_display(*from);
    return request;
  }
  if (!is_file(*from))
    return fault{fmt::format("`from` must be a file or text, but it is {}; a `file` step makes a "
                             "file of it",
                             describe_type(*from))};
  auto file = file_to_send(step, *from, "`from`");
  if (!file)
    return file.error();
  if (file->contents.is_sealed)
    return hidden;
  request.put = std::move(file->contents);
  return request;
}

struct library_step final : runnable_step {
  text_template place;
  std::optional<value_template> from; ///< None for `get`.

  [[nodiscard]] std::string operation() const { return from ? "put" : "get"; }
  [[nodiscard]] action_class classed_as() const {
    return from ? action_class::write : action_class::read;
  }
  [[nodiscard]] json::object target() const {
    return {{"type", "library"},
            {"class", name_of(classed_as())},
            {"connector", library_connector},
            {"tool", operation()}};
  }

  [[nodiscard]] step_traits traits() const override { return {.makes_calls = true}; }

  void begin(const active_step& step) const override {
    auto given = render_for_call(
        step, [this](const scope& data) { return render_library_call(place, from, data); });
    if (!succeeded(step, given))
      return;
    auto request = library_request_for(step, *given);
    if (!succeeded(step, request))
      return;
    action planned{.request = *std::move(request),
                   .facts = {{{std::string{library_connector}, {}, operation()}},
                             classed_as(),
                             classed_as(),
                             std::move(given->value)},
                   .shown = target(),
                   .target = target(),
                   .idempotent = true};
    planned.shown["args"] = copy_of(planned.facts.args);
    if (given->masked)
      planned.show_arguments_as(*std::move(given->masked));
    act(step, std::move(planned));
  }

  void on_result(const active_step& step, const call_outcome& outcome) const override {
    receive_result(step, outcome, {});
  }

  [[nodiscard]] std::optional<foreseen_action> foresee(const active_step& /*outer*/,
                                                       const step& /*spec*/) const override {
    return foreseen_action{target(), classed_as()};
  }

  [[nodiscard]] result<json::value> preview(const workspace_view& /*workspace*/, const scope& data,
                                            const path_test& is_known) const override {
    auto shown = render_library_call(
        place.with_known_holes(data, is_known),
        from ? std::optional{from->with_known_holes(data, is_known)} : std::nullopt, data);
    return shown ? json::value(json::object{{"args", *std::move(shown)}}) : shown;
  }
};

step_kind_ptr read_library(const reading::field& source, const reading::step_position& at) {
  reading::object_reader keys{source};
  auto made = std::make_shared<library_step>();
  const auto get = keys.get("get");
  const auto put = keys.get("put");
  if (keys.is_object() && static_cast<bool>(get) == static_cast<bool>(put))
    source.refuse("`library` takes exactly one of `get` and `put`, with the path as its value");
  const auto& named = put ? put : get;
  if (auto place = read_text_template(named, at.sees())) {
    if (place->holes().empty() && !is_folder_path(place->literal_prefix()))
      named.refuse(not_a_folder_path(place->literal_prefix()));
    made->place = *std::move(place);
  }
  if (put)
    made->from = read_value_template(keys.require("from"), at.sees());
  else if (const auto from = keys.get("from"))
    from.refuse("`from` goes with `put`");
  finish_kind(keys);
  return made;
}

} // namespace

const step_reader library_reader{
    .key = "library", .read = read_library, .target_keys = {"get", "put"}};

} // namespace reeve
