#include "runtime/steps/each/items.hpp"

#include "runtime/base/limits.hpp"
#include "runtime/base/object_writer.hpp"
#include "runtime/records/sealed_output.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/run/step_endings.hpp"
#include "runtime/run/withheld_values.hpp"

#include <algorithm>

namespace reeve {
namespace {

using keys::run_part;

/// JSON, or if any of the item is hidden, the sealed list of its true and its masked value.
std::string item_text(const active_step& step, const guarded_value& items, std::size_t index) {
  const auto& item = items.value.get_array()[index];
  const auto* list = items.shown().if_array();
  // The list may be hidden whole.
  const auto& masked = list != nullptr ? list->at(index) : items.shown();
  if (!items.masked || masked == item)
    return to_json(item);
  return step.run.ctx.node.sealer().seal(json_list(
      {to_json(item), to_json(list != nullptr ? masked : json::value(hidden_credential))}));
}

/// The sealed list of the items' true outputs; empty if none hides anything.
large_text seal_results(const std::vector<item_result>& items) {
  if (std::ranges::all_of(items, &large_text::empty, &item_result::sealed_output))
    return {};
  std::vector<large_text> outputs;
  for (const auto& item : items) {
    if (is_withheld(item.sealed_output.head()))
      return std::string{withheld_seal};
    outputs.push_back(item.sealed_output.empty() ? item.output : item.sealed_output);
  }
  return list_of_sealed(outputs);
}

} // namespace

void store_items(const active_step& step, const guarded_value& items) {
  const auto count = items.value.get_array().size();
  step.record().item_count = static_cast<std::uint32_t>(count);
  for (std::size_t first = 0; first < count; first += items_per_row) {
    std::vector<large_text> texts;
    for (auto index = first; index < std::min(first + items_per_row, count); ++index)
      texts.emplace_back(item_text(step, items, index));
    step.run.ctx.rows.put(step.key(run_part::piece, first / items_per_row), texts);
  }
}

std::vector<guarded_value> load_stored_items(run_state& run, const std::string& address,
                                             std::uint32_t first, std::uint32_t count) {
  std::vector<guarded_value> items;
  for (const auto& text : load_from_rows<large_text>(run, run_part::piece, address, first, count)) {
    auto item = run.secrets.open(text);
    if (is_sealed(text.head()))
      items.push_back({std::move(item.at(0)), std::move(item.at(1))});
    else
      items.push_back({std::move(item)});
  }
  return items;
}

void store_result(const active_step& step, std::uint32_t index, item_result result) {
  // All that stays in these rows is in memory at once when they are gathered.
  constexpr std::size_t least_blob_once_many = 4096;
  auto& rows = step.run.ctx.rows;
  auto& gathered = step.at.step.gathered_bytes;
  for (auto* text : {&result.output, &result.sealed_output}) {
    if (gathered > limits::body_bytes)
      *text = rows.to_blobs(*text, least_blob_once_many);
    gathered += text->row_size();
  }
  rows.put(step.key(run_part::item_result, index), result);
}

void gather_results(const active_step& step, std::uint32_t total) {
  auto& rows = step.run.ctx.rows;
  std::vector<std::string> result_keys;
  result_keys.reserve(total);
  for (std::uint32_t index = 0; index < total; ++index)
    result_keys.push_back(step.key(run_part::item_result, index));
  auto items = load_all_existing<item_result>(rows, result_keys);
  std::erase_if(items, [](const item_result& item) { return item.output.empty(); });
  auto sealed = seal_results(items);
  std::vector<large_text> list{"["};
  std::vector<std::string> errors;
  for (std::size_t index = 0; index < items.size(); ++index) {
    auto& item = items[index];
    if (index > 0)
      list.emplace_back(",");
    list.push_back(std::move(item.output));
    if (!item.failed_step.empty())
      errors.push_back(object_writer{}
                           .number("index", index)
                           .text("step", item.failed_step)
                           .text("message", item.error)
                           .finish());
  }
  step.record().item_errors = json_list(errors);
  list.emplace_back("]");
  finish_step_with_text(step, {large_text::join(list), std::move(sealed)});
}

} // namespace reeve
