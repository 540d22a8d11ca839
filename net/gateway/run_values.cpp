#include "runtime/api/run_values.hpp"
#include "net/gateway/handlers.hpp"
#include "net/gateway/run_replies.hpp"
#include "net/gateway/sending.hpp"
#include "runtime/api/runs.hpp"

#include <fmt/core.h>

/// The routes that give one value of a run, whole.
namespace reeve::api {
namespace {

void send_value(api_call& call, const run_id& run, streamed_text::maker find) {
  streamed_text body;
  body.add_later([find = std::move(find)](row_source& rows) {
    const auto value = find(rows);
    return value.empty() ? large_text{"null"} : value;
  });
  end_unless_erased(body, call, run);
  send_reply(call, {}, std::move(body));
}

} // namespace

void get_run_output(api_call& call) {
  const auto run = call.run_named(call.names.front());
  if (run.status != run_status::succeeded)
    refuse(409, fmt::format("This run has no output: it is {}.", name_of(run.status)));
  send_value(call, run.id, [run](row_source& rows) {
    const auto stored = stored_output(rows, run);
    return stored.empty() ? stored : show_output(rows, stored).value;
  });
}

void get_run_stimulus(api_call& call) {
  const auto run = call.run_named(call.names.front()).id;
  send_value(call, run, [run, secrets = call.home()->secrets()](row_source& rows) {
    return show_stimulus(rows, run, *secrets);
  });
}

void get_step_output(api_call& call) {
  const auto run = call.run_named(call.names.front()).id;
  send_value(call, run, [run, address = call.names.at(1)](row_source& rows) {
    const auto step = find_step(rows, run, address);
    if (!step)
      refuse_unknown("step", address);
    if (step->output.empty() && step->status != step_status::succeeded)
      refuse(409, fmt::format("This step has no output: it is {}.", name_of(step->status)));
    return step->output;
  });
}

} // namespace reeve::api
