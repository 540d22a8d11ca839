#pragma once

#include "runtime/api/lists.hpp"
#include "runtime/records/state.hpp"

/// An automation's state, and the keys of its `once_by`. Both lists are in no useful order, since
/// their rows go by digests.
namespace reeve {

std::string view_state(row_source& rows, const state_record& record);
list_page list_state(row_source& rows, automation_id automation, instant now,
                     const page_request& wanted);

/// `step` is empty for the keys of all steps.
list_page list_once_keys(row_source& rows, automation_id automation, std::string_view step,
                         std::optional<once_status> status, instant now,
                         const page_request& wanted);

} // namespace reeve
