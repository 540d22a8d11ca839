#include "net/gateway/run_replies.hpp"

#include "net/gateway/arguments.hpp"
#include "net/gateway/sending.hpp"
#include "net/gateway/tiers.hpp"
#include "runtime/api/runs.hpp"

#include <fmt/core.h>

namespace reeve::api {
namespace {

constexpr std::size_t usual_preview_bytes = std::size_t{8} * 1024;
constexpr std::size_t most_preview_bytes = limits::megabyte;

} // namespace

preview_size query_preview(const api_call& call) {
  static constexpr auto choices = name_list("whole", "preview");
  const auto given = query_text(call, "preview_bytes");
  if (query_choice(call, "outputs", choices).value_or(given ? 1 : 0) == 0)
    return {};
  const auto bytes = given ? whole_number(*given).value_or(0) : usual_preview_bytes;
  if (bytes < 1 || bytes > most_preview_bytes)
    refuse(400, fmt::format("`preview_bytes` in the query: give a whole number from 1 to {}",
                            most_preview_bytes));
  return {bytes};
}

response_code code_by_status(run_status status) {
  return has_ended(status) ? response_code::ok : response_code::accepted;
}

void refuse_if_erased(const api_call& call, const run_id& run) {
  std::ignore = call.run_named(to_string(run));
}

void end_unless_erased(streamed_text& body, const api_call& call, const run_id& run) {
  body.add_later([call, run](row_source& /*rows*/) {
    refuse_if_erased(call, run);
    return large_text{};
  });
}

void send_run(api_call& call, response_code code, const run_record& run, preview_size most) {
  run_metered(call, [code, run, most](api_call& same, row_source& rows) {
    auto view = view_whole_run(rows, same.core().node(), run, most);
    if (!view)
      refuse_unknown("run", to_string(run.id));
    if (view->is_plain())
      refuse_if_erased(same, run.id);
    else
      end_unless_erased(*view, same, run.id);
    return [head = to_response({.code = code, .run = run.id}), body = *std::move(view)](
               api_call& again) mutable { send_reply(again, std::move(head), std::move(body)); };
  });
}

void pass_on_run(const api_call& call, response given, preview_size most, status_rule rule) {
  const bool is_by_status = given.run && rule == status_rule::by_run_status;
  if (!given.run || (!given.body.empty() && given.body.size() <= most.bytes)) {
    if (is_by_status)
      given.code = code_by_status(given.run_state);
    return call.exchange->reply(to_response(std::move(given)));
  }
  call.later([id = *given.run, code = given.code, most, is_by_status](api_call& again) {
    const auto run = again.run_named(to_string(id));
    send_run(again, is_by_status ? code_by_status(run.status) : code, run, most);
  });
}

} // namespace reeve::api
