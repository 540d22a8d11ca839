#include "runtime/run/document_jobs.hpp"

#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"
#include "runtime/run/scripts.hpp"
#include "runtime/run/step_endings.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

/// No key of a `script_group` has a space.
std::string document_key(const active_step& step) {
  return "document of " + step.address();
}

} // namespace

void send_document_job(const active_step& step, const json::object& order, std::string bytes,
                       std::optional<std::string> masked) {
  if (bytes.size() > 2 * limits::body_bytes)
    return step_failed(step, error_cause::resource_limit, output_too_large());
  script_job job;
  // Poppler passes over some of what it has no memory for, so it gets all that there is.
  const auto* format = order.if_contains("read");
  job.is_large = format != nullptr && *format == "pdf";
  const auto code = std::make_shared<script>(script{script::form::document, to_json(order)});
  const auto cpu_limit = std::min<duration>(
      step.spec.timeout.value_or(duration{limits::usual_document}), limits::longest_script);
  std::size_t size = 0;
  const auto add_task = [&](std::string input) {
    size += input.size();
    const auto held = std::make_shared<const std::string>(std::move(input));
    job.inputs.push_back({.json = *held, .owner = held});
    job.tasks.push_back({.code = code,
                         .inputs = {static_cast<std::uint32_t>(job.needed++)},
                         .cpu_limit = cpu_limit});
  };
  add_task(std::move(bytes));
  if (masked)
    add_task(*std::move(masked));
  evaluation_plan plan{.needed = 1};
  plan.groups.push_back({.key = document_key(step), .scripts = {planned_script{}}});
  send_planned_job(step, std::move(job), std::move(plan), size);
}

script_results take_document_results(const active_step& step) {
  const auto found = step.run.memo.evaluated.find(document_key(step));
  if (found == step.run.memo.evaluated.end())
    return nullptr;
  step.run.used_results.push_back(found->first);
  return found->second.results;
}

void fail_document_job(const active_step& step, std::string_view subject,
                       const script_result& ended, bool is_hidden) {
  const bool is_limit = ended.ended == script_result::ending::over_limit;
  step_failed(
      step, is_limit ? error_cause::resource_limit : error_cause::step_error,
      fmt::format("{}: {}", subject, is_hidden && !is_limit ? why_cause_is_hidden : ended.message));
}

bool holds_hidden_values(run_state& run, std::string_view bytes) {
  if (!is_valid_utf8(bytes))
    return run.secrets.all().finds(bytes);
  guarded_value text{json::value(bytes)};
  run.secrets.guard(text);
  return text.masked.has_value();
}

} // namespace reeve
