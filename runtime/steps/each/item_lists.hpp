#pragma once

#include "runtime/run/active_step.hpp"

/// The items of an `each` that does not simply take its list as it comes: it has `once_by`, or an
/// approver may change them. Its list is chosen once, and from then on read from its rows.
namespace reeve {

struct listed_item {
  guarded_value data;
  item_note note;
};
using item_list = std::vector<listed_item>;

/// `whole` is a list. Its items get empty notes.
item_list split_items(guarded_value whole);
guarded_value join_values(std::vector<guarded_value> values);
/// Those that are not left out.
guarded_value items_to_run(item_list items);

void store_item_list(const active_step& step, item_list items);
item_list load_item_list(run_state& run, const std::string& address);
/// Those of `count` items from `first` on, as far as there are any.
std::vector<item_note> load_notes(run_state& run, const std::string& address, std::uint32_t first,
                                  std::uint32_t count);

/// Makes an entry of `steps.ID.left_out`.
guarded_value describe_left_out(const listed_item& item, std::string_view reason,
                                const std::optional<run_id>& holder);
void add_left_out(const active_step& step, std::vector<guarded_value> entries);
guarded_value load_left_out(run_state& run, const std::string& address);

} // namespace reeve
