#pragma once

#include "runtime/run/action.hpp"
#include "runtime/run/active_step.hpp"

/// A run that came from a backup may have gone on, or been retried, after that was taken. Its
/// writes, and those of its retry, are in doubt until a person approves one of them. A write
/// that they skip, or that is idempotent, says nothing about the next.
namespace reeve {

/// True if the cleared action may not go yet: a person is asked, or the step has failed.
[[nodiscard]] bool doubt_after_restore(const active_step& step, const action& planned,
                                       std::string shown);

/// Whether an `each` around the step may have done this item since the backup, in another run.
bool may_have_lost_keys(const active_step& step);

} // namespace reeve
