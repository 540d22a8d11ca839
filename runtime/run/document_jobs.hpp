#pragma once

#include "runtime/run/active_step.hpp"

/// Has a worker read or write a document for a step. Like a script's, such a job changes nothing:
/// the cursor waits, the step begins again once the result has come, and a crash only repeats it.
namespace reeve {

/// `order` has `read` or `write` with the format, and the step's keys for that format.
/// If `masked` is given, it is read as well, for what people and models may see.
void send_document_job(const active_step& step, const json::object& order, std::string bytes,
                       std::optional<std::string> masked = std::nullopt);

/// Null unless the step's job has ended. The first result's `json` is the value, or the bytes that
/// a writer made. A second one is that of `masked`.
script_results take_document_results(const active_step& step);

/// With `is_hidden`, the worker's message is withheld, since it may quote the document.
void fail_document_job(const active_step& step, std::string_view subject,
                       const script_result& ended, bool is_hidden);
inline constexpr std::string_view why_cause_is_hidden =
    "its content is hidden, so the cause is too";

/// For bytes that are about to change into a form in which masking would not find such a value.
bool holds_hidden_values(run_state& run, std::string_view bytes);

} // namespace reeve
