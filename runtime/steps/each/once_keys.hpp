#pragma once

#include "runtime/steps/each/each.hpp"
#include "runtime/steps/each/item_lists.hpp"

/// `once_by`: a key is held from before the approval, and ends finished, unfinished or free.
namespace reeve {

/// Gives each item its key. False if the step waits for scripts, or has failed.
[[nodiscard]] bool make_keys(const active_step& step, const each_step& each, item_list& items);

/// Whether the key of `after`, an edited item, may differ from that of `before`.
bool may_change_key(const active_step& step, const each_step& each, const listed_item& before,
                    const listed_item& after);

/// Whether an earlier try has finished a step of that pass, or may have written in one.
bool has_begun_pass(const active_step& step, std::uint32_t pass);
/// Whether an earlier try has taken all the steps of that pass.
bool has_finished_pass(const active_step& step, const each_step& each, std::uint32_t pass);

/// Takes the items' keys, and marks as left out those that the run cannot have. `is_resumed` says
/// that an earlier try has begun this very list.
void take_keys(const active_step& step, const each_step& each, item_list& items, bool is_resumed);

/// For the items of one pass through the steps, or for any that never began. `worked` is that
/// pass's cursor, or null.
void end_keys(const active_step& step, const each_step& each, std::span<const item_note> notes,
              const cursor* worked, bool has_succeeded);

/// Whether the automation has come back from a backup since the step last did all its items.
bool may_lack_keys(const active_step& step);
void note_keys_complete(const active_step& step);

} // namespace reeve
