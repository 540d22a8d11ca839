#pragma once

#include "runtime/engine/turn.hpp"

namespace reeve {

void decide(turn& now, const run_id& id, const run_command& command);

/// Makes a check or a reply, and takes its first steps in the same batch.
run_record begin_side_run(turn& now, const automation_record& automation, run_record header,
                          const payload_record& stimulus);

} // namespace reeve
