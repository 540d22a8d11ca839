#include "net/gateway/waiting.hpp"

#include "net/gateway/arguments.hpp"
#include "net/gateway/run_replies.hpp"

#include <atomic>

namespace reeve::api {
namespace {

bool has_ended_or_suspended(run_status status) {
  return has_ended(status) || is_suspended(status);
}

/// The held exchange owns it, so it is destroyed when the response is sent or the client
/// disconnects.
class waiter : public std::enable_shared_from_this<waiter> {
public:
  waiter(api_call call, const run_id& run, wait_check look)
      : call_(std::move(call)), run_(run), look_(std::move(look)) {}

  void begin(workspace_id workspace, duration patience) {
    if (!claim_held_share(call_, {workspace, run_.owner()}))
      return call_.later([self = shared_from_this()](api_call& call) { self->cut_short(call); });
    const auto changed = [weak = weak_from_this()] {
      if (const auto self = weak.lock())
        self->look_soon();
    };
    watch_ = call_.core().watch(run_, {.changed = changed, .follows_steps = false});
    call_.exchange->hold(patience, [self = shared_from_this()](bool /*stopping*/) {
      self->call_.later([self](api_call& call) { self->look(call, true); });
    });
    look_soon();
  }

private:
  /// A request that has started something must say so, and does it as if its time were up. A reader
  /// would only ask again at once.
  void cut_short(api_call& call) const {
    const bool has_started_work = call.incoming().method != "GET" || !call.caller;
    const auto reply = look_(call, has_started_work);
    if (!reply)
      refuse_to_hold();
    reply(call);
  }

  void look_soon() {
    if (!look_planned_.exchange(true))
      call_.later([self = shared_from_this()](api_call& call) {
        self->look_planned_ = false;
        self->look(call, false);
      });
  }

  void look(api_call& call, bool time_is_up) {
    if (is_answered_)
      return;
    if (call.is_revoked())
      refuse(401, "The key was revoked while this request waited.");
    // A second reply would cut short a first that is still being streamed.
    if (const auto reply = look_(call, time_is_up); reply && !is_answered_.exchange(true))
      reply(call);
  }

  api_call call_;
  run_id run_;
  wait_check look_;
  std::shared_ptr<void> watch_;
  std::atomic<bool> look_planned_{false};
  std::atomic<bool> is_answered_{false};
};

} // namespace

void reply_when(const api_call& call, const run_id& run, duration patience, wait_check look) {
  reply_when(call, call.workspace(), run, patience, std::move(look));
}

void reply_when(const api_call& call, workspace_id workspace, const run_id& run, duration patience,
                wait_check look) {
  std::make_shared<waiter>(call, run, std::move(look))->begin(workspace, patience);
}

void reply_after_waiting(const api_call& call, const run_id& run, duration patience,
                         preview_size most) {
  reply_when(call, run, patience,
             [id = run, most](const api_call& again, bool time_is_up) -> api_call::handler {
               auto found = again.run_named(to_string(id));
               if (!time_is_up && !has_ended_or_suspended(found.status))
                 return {};
               return [found = std::move(found), most](api_call& same) {
                 send_run(same, code_by_status(found.status), found, most);
               };
             });
}

message_envelope envelope_for_new_run(const api_call& call) {
  return call.envelope(
      [call, patience = query_wait(call), most = query_preview(call)](response given) {
        if (patience && given.run && !has_ended_or_suspended(given.run_state))
          return reply_after_waiting(call, *given.run, *patience, most);
        pass_on_run(call, std::move(given), most,
                    patience ? status_rule::by_run_status : status_rule::as_decided);
      });
}

} // namespace reeve::api
