// Reads the keys of an `each` step.

#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"
#include "runtime/steps/each/each.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

value_template read_items(const reading::field& source, const reading::step_position& at) {
  if (!source)
    return {};
  const auto* list = source.value().if_array();
  if (list != nullptr && list->size() > limits::items_in_each)
    source.refuse(fmt::format("an `each` takes at most {} items", limits::items_in_each));
  if (is_text(source.value()))
    source.value() = std::string{trim(source.value().get_string())};
  if (list == nullptr &&
      !(is_text(source.value()) && source.value().get_string().starts_with("{{")))
    source.refuse_type("a list, or a template that gives one, such as \"{{ stimulus.orders }}\"");
  return read_value_template(source, at.sees());
}

void read_once(reading::object_reader& keys, const reading::step_position& inside,
               each_step& each) {
  const auto key = keys.get("once_by");
  const auto span = keys.get("once_for");
  if (span && !key)
    span.refuse("`once_for` says how long the keys of `once_by` last, so it needs that");
  each.once_for = span.positive_span().value_or(each.once_for);
  if (!key)
    return;
  each.key_scripts.name = fmt::format("{}.once_by", inside.id);
  auto sees = inside.sees();
  sees.scripts = &each.key_scripts;
  each.once_by = read_key_template(key, sees, reading::key_use::must_vary);
}

step_kind_ptr read_each(const reading::field& source, const reading::step_position& at) {
  reading::object_reader keys{source};
  auto each = std::make_shared<each_step>();
  const auto items = keys.require("items");
  each->items = read_items(items, at);
  if (items && items.value().is_array())
    each->written_items = items.value().get_array().size();
  const auto body = keys.require("steps");
  auto inside = at;
  inside.in_each = true;
  inside.concurrent_in = "each";
  read_once(keys, inside, *each);
  each->body.steps = read_nested_steps(body, inside);
  set_standing(each->body.steps, at, reading::step_standing::inside_finished_each);
  each->concurrency =
      keys.get_or_fill("concurrency", 1).count(1, limits::each_concurrency).value_or(1);
  each->batch = keys.get("batch").count(1, limits::items_in_each).value_or(0);
  finish_kind(keys);
  return each;
}

std::vector<const json::value*> find_body(const json::value& source) {
  return {member(source, "steps")};
}

} // namespace

const step_reader each_reader{.key = "each", .read = read_each, .find_lists = find_body};

} // namespace reeve
