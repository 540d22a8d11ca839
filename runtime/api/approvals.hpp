#pragma once

#include "runtime/records/run.hpp"
#include "runtime/records/step.hpp"

namespace reeve {

struct workspace_settings;

/// Adds its `classes`, and whom the workspace names today for each of them.
std::string view_approval_under(row_source& rows, const workspace_settings& settings,
                                const approval_id& id, const approval_record& approval,
                                const run_record& run);

} // namespace reeve
