#include "runtime/api/run_values.hpp"

#include "runtime/agent/output_format.hpp"
#include "runtime/base/text.hpp"
#include "runtime/records/keys.hpp"
#include "runtime/records/sealed_payload.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/rows/codec.hpp"

#include <fmt/core.h>

namespace reeve {

std::optional<step_record> find_step(row_source& rows, const run_id& run,
                                     std::string_view address) {
  auto step = load<step_record>(rows, keys::part(run, keys::run_part::step, address));
  if (step && step->status == step_status::carried_over)
    step.reset();
  return step;
}

void add_unclosed(streamed_text& out, std::string object) {
  object.pop_back();
  out.add(object);
}

void add_step_output(streamed_text& out, row_source& rows, const run_id& run,
                     std::string_view address, const large_text& output, preview_size most) {
  out.add(R"(,"output":)");
  if (add_value(out, rows, output, most))
    add_cut_mark(
        out, "output", output.size(),
        fmt::format("/v1/runs/{}/steps/{}/output", to_string(run), percent_encode(address)));
}

large_text stored_output(row_source& rows, const run_record& run) {
  if (run.status != run_status::succeeded || run.output_address.empty())
    return {};
  auto step = load<step_record>(rows, keys::part(run.id, keys::run_part::step, run.output_address));
  return step ? std::move(step->output) : large_text{};
}

shown_output show_output(row_source& rows, const large_text& stored) {
  std::string first;
  read_part(rows, stored, 0, 1, first);
  if (first == "{" || first == "[")
    return {"json", stored};
  const auto [format, value] = format_output(stored_json(rows, stored));
  return {format, to_json(value)};
}

bool is_small(const stored_body& body) {
  return body.content_encoding.empty() && !body.bytes.has_blobs() &&
         body.bytes.size() <= kept_view_bytes;
}

std::string show_payload(row_source& rows, const stored_body& body, const masker& secrets) {
  // The value is freed before masking may parse the text again.
  auto text = to_json(parse_stored(rows, body));
  return masked_json(std::move(text), secrets);
}

std::string masked_json(std::string text, const masker& secrets) {
  if (!secrets.may_find_in_json(text))
    return text;
  // Masked as text, it may no longer be JSON.
  auto value = stored_json(text);
  secrets.hide(value);
  return to_json(value);
}

} // namespace reeve
