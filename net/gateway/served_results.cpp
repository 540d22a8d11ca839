#include "net/gateway/served_results.hpp"

#include "runtime/api/run_values.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/base/file_value.hpp"
#include "runtime/base/object_writer.hpp"
#include "runtime/records/keys.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/rows/codec.hpp"

#include <fmt/core.h>

namespace reeve::api {
namespace {

struct served_outcome {
  std::vector<std::string> blocks;
  bool is_error = false;
  std::string structured; ///< A JSON object, or empty.

  static served_outcome error(std::string_view text) { return {{text_block(text)}, true}; }

  [[nodiscard]] std::string to_result() const {
    object_writer result;
    result.raw("content", json_list(blocks)).boolean("isError", is_error);
    if (!structured.empty())
      result.raw("structuredContent", structured);
    return result.finish();
  }
};

std::string file_block(const stored_file& file, std::string_view bytes) {
  if (file.content_type.starts_with("image/"))
    return object_writer{}
        .text("type", "image")
        .text("mimeType", file.content_type)
        .text("data", to_base64(bytes))
        .finish();
  return object_writer{}
      .text("type", "resource")
      .raw("resource", object_writer{}
                           .text("uri", "reeve:" + file.id)
                           .text("mimeType", file.content_type)
                           .text("blob", to_base64(bytes))
                           .finish())
      .finish();
}

/// The agent has no other way to a file's bytes. One that it cannot be given makes the result an
/// error.
void add_file_blocks(served_outcome& outcome, const api_call& call, const run_record& run,
                     const json::value& output, std::size_t room) {
  const auto& node = call.core().node();
  const auto secrets = node.workspaces()->at(run.workspace).secrets();
  for (const auto* named : files_in(output)) {
    const auto file = load<stored_file>(
        call.rows(), keys::part(run.id, keys::run_part::file, text_member(*named, "file_id")));
    if (!file)
      continue;
    const bool fits = file->contents.size <= room;
    const auto bytes =
        fits ? file_store{&call.rows(), &node.sealer(), {}}.read(file->contents) : "";
    room -= bytes.size();
    const bool is_given = fits && !file->contents.is_sealed && !secrets->finds(bytes);
    outcome.is_error |= !is_given;
    outcome.blocks.push_back(
        is_given
            ? file_block(*file, bytes)
            : text_block(fmt::format("The call was made, but the file {} {}.", file->id,
                                     fits ? "holds a hidden value" : "is too large for a result")));
  }
}

served_outcome outcome_of_success(const api_call& call, const run_record& run) {
  const auto step = find_step(call.rows(), run.id, served_tool_step_id);
  if (step && step->status == step_status::skipped)
    return served_outcome::error("The call has no result: " + step->reason);
  const auto stored = stored_output(call.rows(), run);
  if (stored.empty())
    return {{text_block("Done.")}};
  if (stored.size() > largest_tool_result)
    return served_outcome::error(fmt::format("The call was made, but its result is larger than {} "
                                             "MB. A person can read it in the run {}.",
                                             largest_tool_result / limits::megabyte,
                                             to_string(run.id)));
  const auto output = stored_json(call.rows(), stored);
  served_outcome outcome{
      {text_block(to_display(output))}, false, output.is_object() ? to_json(output) : ""};
  add_file_blocks(outcome, call, run, output, largest_tool_result - stored.size());
  return outcome;
}

served_outcome outcome_of_ended(const api_call& call, const run_record* run) {
  if (run == nullptr)
    return served_outcome::error("The call's run has been deleted, so its result is not known.");
  if (run->status == run_status::succeeded)
    return outcome_of_success(call, *run);
  return served_outcome::error(fmt::format(
      "The call {}: {}{}", run->status == run_status::failed ? "failed" : "was cancelled",
      run->error.value_or(run_error{}).message,
      run->may_have_written
          ? "\nIt may have taken effect all the same; check before you make it again."
          : ""));
}

} // namespace

std::string served_result(const api_call& call, const served_run& run, const run_record* found) {
  const auto id = to_string(run.id);
  if (found != nullptr && !has_ended(found->status))
    return refused_result(
        fmt::format("Not done yet: the call {}, in the run {}. It goes on without you. For its "
                    "result, call this "
                    "tool again with the same arguments; that will not make it twice.",
                    found->status == run_status::awaiting_approval ? "waits for a person's approval"
                                                                   : "is still under way",
                    id));
  auto outcome = outcome_of_ended(call, found);
  if (run.is_earlier)
    outcome.blocks.push_back(
        text_block(fmt::format("This is the result of the equal call of {}; nothing was sent "
                               "again. Only if the task needs "
                               "it done once more, add the argument {}: \"{}\".",
                               format_time(run.id.stamp), repeat_argument, id)));
  return outcome.to_result();
}

std::string refused_result(std::string_view why) {
  return served_outcome::error(why).to_result();
}

} // namespace reeve::api
