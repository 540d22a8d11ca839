#pragma once

#include "runtime/kernel/context.hpp"

namespace reeve {

void decide(context& ctx, const run_id& id, const run_command& command);

/// Makes a check, a reply or a poll, and takes its first steps in the same batch.
run_record begin_side_run(context& ctx, const automation_record& automation, run_record header,
                          const payload_record& stimulus);

} // namespace reeve
