#include "runtime/steps/each/item_lists.hpp"

#include "runtime/records/stored_text.hpp"
#include "runtime/steps/each/items.hpp"

#include <algorithm>

namespace reeve {
namespace {

std::vector<guarded_value> split_values(guarded_value whole) {
  auto& values = whole.value.as_array();
  auto* masks = whole.masked ? whole.masked->if_array() : nullptr;
  std::vector<guarded_value> parts(values.size());
  for (std::size_t index = 0; index < parts.size(); ++index) {
    // The list may be hidden whole.
    if (whole.masked && (masks == nullptr || masks->at(index) != values[index]))
      parts[index].masked =
          masks != nullptr ? std::move(masks->at(index)) : json::value(hidden_credential);
    parts[index].value = std::move(values[index]);
  }
  return parts;
}

} // namespace

item_list split_items(guarded_value whole) {
  item_list items;
  for (auto& value : split_values(std::move(whole)))
    items.push_back({std::move(value)});
  return items;
}

guarded_value join_values(std::vector<guarded_value> values) {
  guarded_value whole{json::array{}};
  if (std::ranges::any_of(values, [](const guarded_value& one) { return one.masked.has_value(); }))
    whole.masked = json::array{};
  for (auto& one : values) {
    if (whole.masked)
      whole.masked->get_array().push_back(one.masked ? *std::move(one.masked) : copy_of(one.value));
    whole.value.get_array().push_back(std::move(one.value));
  }
  return whole;
}

guarded_value items_to_run(item_list items) {
  std::vector<guarded_value> values;
  for (auto& item : items)
    if (!item.note.is_left_out)
      values.push_back(std::move(item.data));
  return join_values(std::move(values));
}

void store_item_list(const active_step& step, item_list items) {
  std::vector<guarded_value> values;
  std::vector<item_note> notes;
  for (auto& item : items) {
    values.push_back(std::move(item.data));
    notes.push_back(std::move(item.note));
    if (notes.size() == items_per_row || values.size() == items.size())
      step.run.ctx.rows.put(
          step.key(keys::run_part::item_notes, (values.size() - 1) / items_per_row),
          std::exchange(notes, {}));
  }
  step.record().has_item_notes = true;
  store_items(step, join_values(std::move(values)));
}

item_list load_item_list(run_state& run, const std::string& address) {
  const auto record = run.find_step(address).value_or(step_record{});
  auto notes = record.has_item_notes ? load_notes(run, address, 0, record.item_count)
                                     : std::vector<item_note>(record.item_count);
  item_list items;
  for (auto& value : load_stored_items(run, address, 0, record.item_count))
    items.push_back({std::move(value), std::move(notes.at(items.size()))});
  return items;
}

std::vector<item_note> load_notes(run_state& run, const std::string& address, std::uint32_t first,
                                  std::uint32_t count) {
  return load_from_rows<item_note>(run, keys::run_part::item_notes, address, first, count);
}

guarded_value describe_left_out(const listed_item& item, std::string_view reason,
                                const std::optional<run_id>& holder) {
  const auto entry_with = [&](const json::value& value) {
    return json::object{{"item", copy_of(value)},
                        {"reason", reason},
                        {"key", item.note.key.empty() ? json::value{} : json::value(item.note.key)},
                        {"run_id", holder ? json::value(to_string(*holder)) : json::value{}}};
  };
  guarded_value entry{entry_with(item.data.value)};
  if (item.data.masked)
    entry.masked = entry_with(*item.data.masked);
  return entry;
}

void add_left_out(const active_step& step, std::vector<guarded_value> entries) {
  auto& run = step.run;
  if (entries.empty())
    return;
  auto all = split_values(load_left_out(run, step.address()));
  std::ranges::move(entries, std::back_inserter(all));
  step.record().left_out = static_cast<std::uint32_t>(all.size());
  auto [masked, sealed] = run.secrets.store(join_values(std::move(all)));
  run.ctx.rows.put(step.key(keys::run_part::left_out),
                   item_result{.output = std::move(masked), .sealed_output = std::move(sealed)});
}

guarded_value load_left_out(run_state& run, const std::string& address) {
  if (run.find_step(address).value_or(step_record{}).left_out == 0)
    return {json::array{}};
  const auto stored = load_existing<item_result>(
      run.ctx.rows, keys::part(run.record.id, keys::run_part::left_out, address, 0));
  auto shown = stored_json(run.ctx.rows, stored.output);
  if (stored.sealed_output.empty())
    return {std::move(shown)};
  return {run.secrets.open_output(stored.sealed_output), std::move(shown)};
}

} // namespace reeve
