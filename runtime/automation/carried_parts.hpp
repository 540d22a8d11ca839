#pragma once

#include "runtime/records/keys.hpp"
#include "runtime/rows/transaction.hpp"

/// The rows beside its steps that a retry takes from the earlier run: the items of each `each` that
/// may still be read, which `idempotency_key`s are in use, and the scripts' results that a write in
/// doubt was made of.
namespace reeve {

using step_rows = std::vector<std::pair<std::string, step_record>>;

struct carried_part {
  keys::run_part part = keys::run_part::piece;
  std::string name; ///< What follows the part's letter in its key.
  std::string bytes;
};

/// `steps` are those that the retry brings along, in the order of their addresses.
std::vector<carried_part> parts_to_carry(transaction& rows, const run_id& earlier,
                                         const step_rows& steps, bool with_script_results);
void carry_parts(transaction& rows, const std::vector<carried_part>& parts, const run_id& to);

} // namespace reeve
