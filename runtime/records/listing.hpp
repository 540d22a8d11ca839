#pragma once

#include "runtime/records/automation.hpp"
#include "runtime/records/keys.hpp"
#include "runtime/rows/transaction.hpp"

/// Keeps the indexes in step with the records they list.
namespace reeve {

/// `before` is none for a new record, and `after` for an erased one.
void relist_run(transaction& rows, const run_record& run, std::optional<run_status> before,
                std::optional<run_status> after);
void relist_approval(transaction& rows, workspace_id workspace, const approval_id& id,
                     std::optional<approval_status> before, std::optional<approval_status> after);
void relist_automation(transaction& rows, const automation_record& automation);
/// Either connector may be empty.
void relist_listener(transaction& rows, const automation_record& automation,
                     std::string_view connector_before, std::string_view connector_after);
void relist_thread(transaction& rows, const automation_record& host, const thread_id& thread,
                   bool listed);

} // namespace reeve
