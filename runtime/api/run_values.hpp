#pragma once

#include "runtime/api/previews.hpp"
#include "runtime/policy/masker.hpp"
#include "runtime/records/run.hpp"
#include "runtime/records/step.hpp"

#include <optional>
#include <string>
#include <string_view>

/// The values of a run that may be large, as people see them: outputs and the stimulus.
namespace reeve {

/// None also for a step that a retry has carried over, and not yet begun.
std::optional<step_record> find_step(row_source& rows, const run_id& run, std::string_view address);

/// Adds the object without its closing brace, so that large members can follow.
void add_unclosed(streamed_text& out, std::string object);

/// Adds a comma and the member `output` of the step at that address.
void add_step_output(streamed_text& out, row_source& rows, const run_id& run,
                     std::string_view address, const large_text& output, preview_size most);

/// The output of the step that gives the run's. Empty if there is none.
large_text stored_output(row_source& rows, const run_record& run);

struct shown_output {
  std::string_view format;
  large_text value; ///< JSON.
};
/// Reads the whole output if it is text, since that may hold JSON or Markdown.
shown_output show_output(row_source& rows, const large_text& stored);

/// Whether the body is small enough to decode on any thread.
bool is_small(const stored_body& body);
/// Decodes and masks it, and gives JSON.
std::string show_payload(row_source& rows, const stored_body& body, const masker& secrets);
/// For a stored payload, which may be older than a credential that it quotes.
std::string masked_json(std::string text, const masker& secrets);

} // namespace reeve
