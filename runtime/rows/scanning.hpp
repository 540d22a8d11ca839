#pragma once

#include "runtime/rows/transaction.hpp"

namespace reeve {

/// Visits every row of a range that may be too large for memory, a page at a time.
void for_each_row(transaction& rows, key_range range, const std::function<void(row&)>& visit);

} // namespace reeve
