#include "runtime/api/polls.hpp"
#include "net/gateway/arguments.hpp"
#include "net/gateway/handlers.hpp"
#include "net/gateway/sending.hpp"
#include "net/gateway/waiting.hpp"
#include "runtime/rows/codec.hpp"

namespace reeve::api {
namespace {

poll_record polling_of(const api_call& call, automation_id automation) {
  return load<poll_record>(call.rows(), keys::poll(automation)).value_or(poll_record{});
}

/// 200 once that poll has ended, and 202 until then.
wait_check look_at_poll(const run_id& poll) {
  return [poll](const api_call& call, bool time_is_up) -> api_call::handler {
    const auto automation = call.automation_named(call.names.front());
    const auto state = polling_of(call, automation.id);
    const bool is_under_way = state.is_under_way(poll.stamp);
    if (is_under_way && !time_is_up)
      return {};
    return [status = is_under_way ? 202 : 200,
            view = view_polling(call.rows(), automation, state, call.core().now())](
               api_call& same) { same.reply(status, view); };
  };
}

} // namespace

void get_poll(api_call& call) {
  const auto automation = call.automation_named(call.names.front());
  const auto version =
      call.core().node().definitions().get(call.rows(), automation.id, automation.version);
  if (version->fault.empty() && version->definition.poll() == nullptr)
    refuse(409, has_no_poll);
  call.reply(200, view_polling(call.rows(), automation, polling_of(call, automation.id),
                               call.core().now()));
}

void post_poll(api_call& call) {
  auto envelope =
      call.envelope([call, patience = query_wait(call).value_or(duration{})](response given) {
        if (!given.run)
          return call.exchange->reply(to_response(std::move(given)));
        reply_when(call, *given.run, patience, look_at_poll(*given.run));
      });
  tell_automation(call, poll_now{call.names.front()}, std::move(envelope));
}

} // namespace reeve::api
