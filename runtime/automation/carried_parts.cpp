#include "runtime/automation/carried_parts.hpp"

#include "runtime/automation/edited_steps.hpp"
#include "runtime/rows/scanning.hpp"

#include <algorithm>
#include <set>

namespace reeve {
namespace {

using keys::run_part;

/// Whether the step is inside an `each` that has ended, where nothing can name it.
bool is_out_of_sight(const step_rows& steps, const std::string& address) {
  return std::ranges::any_of(outer_addresses(address), [&steps](const std::string& outer) {
    const auto found = std::ranges::lower_bound(steps, outer, {}, &step_rows::value_type::first);
    return found != steps.end() && found->first == outer && found->second.passed &&
           !found->second.items_digest.empty();
  });
}

} // namespace

std::vector<carried_part> parts_to_carry(transaction& rows, const run_id& earlier,
                                         const step_rows& steps, bool with_script_results) {
  std::set<std::string> loops;
  std::set<std::string> half_done;
  for (const auto& [address, step] : steps) {
    if (with_script_results && !step.passed && (step.in_doubt || !step.items_digest.empty()))
      half_done.insert(ids_in(address).back());
    if (step.item_count + step.left_out > 0 && !is_out_of_sight(steps, address))
      loops.insert(address);
  }
  std::vector<carried_part> parts;
  for (const auto part : {run_part::piece, run_part::item_notes, run_part::left_out,
                          run_part::own_key, run_part::script_results}) {
    const bool is_of_scripts = part == run_part::script_results;
    const auto& wanted = is_of_scripts ? half_done : loops;
    if (wanted.empty() && part != run_part::own_key)
      continue;
    const auto prefix = keys::part(earlier, part);
    for_each_row(rows, key_range::with_prefix(prefix), [&](row& stored) {
      auto name = stored.key.substr(prefix.size());
      if (part == run_part::own_key ||
          wanted.contains(name.substr(0, name.find(is_of_scripts ? '/' : '\0'))))
        parts.push_back({part, std::move(name), std::move(stored.value)});
    });
  }
  return parts;
}

void carry_parts(transaction& rows, const std::vector<carried_part>& parts, const run_id& to) {
  // Those that may name blobs are encoded anew, so that the batch knows of them.
  for (const auto& [part, name, bytes] : parts) {
    auto key = keys::part(to, part, name);
    if (part == run_part::piece)
      rows.put(std::move(key), decode<std::vector<large_text>>(bytes));
    else if (part == run_part::left_out)
      rows.put(std::move(key), decode<item_result>(bytes));
    else if (part == run_part::script_results)
      rows.put(std::move(key), decode<large_text>(bytes));
    else
      rows.put_bytes(std::move(key), bytes);
  }
}

} // namespace reeve
