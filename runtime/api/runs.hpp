#pragma once

#include "runtime/api/previews.hpp"
#include "runtime/kernel/messages.hpp"
#include "runtime/kernel/node.hpp"
#include "runtime/policy/masker.hpp"
#include "runtime/records/step.hpp"

/// Runs and approvals as the API shows them. Every view is JSON text.
namespace reeve {

/// The reason of a 404.
std::string no_such(std::string_view kind, std::string_view name);

/// None if the workspace has no such run, or its automation has been deleted.
std::optional<run_record> find_run(row_source& rows, workspace_id workspace, const run_id& id);

/// Also none if it is private to another member.
std::optional<run_record> find_run(row_source& rows, const member_record& reader, const run_id& id);

/// The summary, with `url`, and `output` unless that is large.
std::string view_run_for_event(row_source& rows, const node_context& node, const run_record& run);
/// Without the large fields.
std::string view_run_summary(const run_record& run);
/// Decodes and masks the run's payload. Empty if that has been erased.
std::string show_stimulus(row_source& rows, const run_id& run, const masker& secrets);
/// None if the run is being erased. What is large is left for later, and a blob is read only for a
/// preview. `stimulus` saves decoding the payload again, if the caller has it.
std::optional<streamed_text> view_whole_run(row_source& rows, node_context& node,
                                            const run_record& run, preview_size most,
                                            const payload_value& stimulus = {});
/// For a decision. The body of a large run is empty, and the gateway reads that run itself.
response response_with_run(response_code code, row_source& rows, node_context& node,
                           const run_record& run, const payload_value& stimulus = {});

/// Without a payload it leaves `headers` and `query` out.
std::string view_trigger(const trigger_facts& trigger, const payload_record* payload);
/// Empty if there is no error.
std::string view_error(const std::optional<run_error>& error);

std::string view_decision(const approval_decision& decision);
std::string view_approval(row_source& rows, const approval_id& id, const approval_record& approval,
                          const run_record& run);

} // namespace reeve
