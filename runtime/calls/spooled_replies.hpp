#pragma once

#include "runtime/model/call.hpp"

namespace reeve {

/// Whether a part of the outcome is spooled, so that only `unspooled` gives all of it.
bool is_spooled(const call_outcome& outcome);

/// The outcome with all its bytes in place. A body that proves to be cut short gives a failure.
call_outcome unspooled(call_outcome outcome);

} // namespace reeve
