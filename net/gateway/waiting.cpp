#include "net/gateway/waiting.hpp"

#include "net/gateway/arguments.hpp"
#include "runtime/api/runs.hpp"

#include <atomic>

namespace reeve::api {
namespace {

bool has_ended_or_suspended(run_status status) {
  return has_ended(status) || is_suspended(status);
}

response_code code_after_waiting(run_status status) {
  return has_ended(status) ? response_code::ok : response_code::accepted;
}

/// The held exchange owns it, so it is destroyed when the response is sent or the client
/// disconnects.
class waiter : public std::enable_shared_from_this<waiter> {
public:
  waiter(api_call call, const run_id& run, wait_check look)
      : call_(std::move(call)), run_(run), look_(std::move(look)) {}

  void begin(duration patience) {
    if (!claim_held_share(call_, run_))
      return call_.later([self = shared_from_this()](api_call& /*call*/) { self->cut_short(); });
    const auto changed = [weak = weak_from_this()] {
      if (const auto self = weak.lock())
        self->look_soon();
    };
    watch_ = call_.core().watch(run_, {.changed = changed, .follows_steps = false});
    call_.exchange->hold(patience, [self = shared_from_this()](bool /*stopping*/) {
      self->call_.later([self](api_call& /*call*/) { self->look(true); });
    });
    look_soon();
  }

private:
  /// A request that has started something must say so, and does it as if its time were up. A reader
  /// would only ask again at once.
  void cut_short() const {
    const bool has_started_work = call_.incoming().method != "GET";
    auto reply = look_(call_, has_started_work);
    if (!reply)
      refuse_to_hold();
    call_.exchange->reply(*std::move(reply));
  }

  void look_soon() {
    if (!look_planned_.exchange(true))
      call_.later([self = shared_from_this()](api_call& /*call*/) {
        self->look_planned_ = false;
        self->look(false);
      });
  }

  void look(bool time_is_up) const {
    if (call_.is_revoked())
      refuse(401, "The key was revoked while this request waited.");
    if (auto reply = look_(call_, time_is_up))
      call_.exchange->reply(*std::move(reply));
  }

  api_call call_;
  run_id run_;
  wait_check look_;
  std::shared_ptr<void> watch_;
  std::atomic<bool> look_planned_{false};
};

} // namespace

void refuse_if_erased(const api_call& call, const run_record& run) {
  std::ignore = call.run_named(to_string(run.id));
}

server_response show_run(const api_call& call, response_code code, const run_record& run) {
  auto shown = response_with_run(code, call.rows(), call.core().node(), run);
  refuse_if_erased(call, run);
  return to_response(std::move(shown));
}

void reply_when(const api_call& call, const run_id& run, duration patience, wait_check look) {
  std::make_shared<waiter>(call, run, std::move(look))->begin(patience);
}

void reply_after_waiting(const api_call& call, const run_id& run, duration patience) {
  reply_when(call, run, patience,
             [id = run](const api_call& again, bool time_is_up) -> std::optional<server_response> {
               const auto found = again.run_named(to_string(id));
               if (!time_is_up && !has_ended_or_suspended(found.status))
                 return std::nullopt;
               return show_run(again, code_after_waiting(found.status), found);
             });
}

message_envelope envelope_for_new_run(const api_call& call) {
  const auto patience = query_wait(call);
  return call.envelope([call, patience](response given) {
    if (patience && given.run && !has_ended_or_suspended(given.run_state))
      return reply_after_waiting(call, *given.run, *patience);
    if (patience && given.run)
      given.code = code_after_waiting(given.run_state);
    if (!given.run || !given.body.empty())
      return call.exchange->reply(to_response(std::move(given)));
    const auto show = [id = *given.run, code = given.code](api_call& again) {
      again.exchange->reply(show_run(again, code, again.run_named(to_string(id))));
    };
    call.later(show, call.tier);
  });
}

} // namespace reeve::api
