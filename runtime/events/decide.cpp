#include "runtime/events/decide.hpp"

#include "runtime/base/text.hpp"
#include "runtime/calls/http_call.hpp"
#include "runtime/events/announcing.hpp"
#include "runtime/events/requests.hpp"
#include "runtime/policy/gate.hpp"
#include "runtime/records/clock.hpp"

#include "runtime/base/backoff.hpp"
#include "runtime/calls/spooled_replies.hpp"
#include <fmt/core.h>

namespace reeve {
namespace {

using namespace std::chrono_literals;

constexpr duration timeout = 15s;
constexpr duration first_backoff = 1s;
constexpr duration longest_backoff = 1h;
constexpr duration tried_for = 24h;
/// How many attempts those backoffs allow in that time.
constexpr std::uint32_t attempts_in_that_time = 36;
/// The most attempts that one shard has in flight to one receiver, so that a receiver which hangs
/// cannot use up the node.
constexpr std::uint32_t most_open = 32;
constexpr std::size_t longest_error = 500;
constexpr int gone = 410;

/// One dispatch during one decision.
struct dispatch_context {
  dispatch_context(context& current, const std::string& dispatch_key)
      : ctx(current), key(dispatch_key), to(keys::receiver::of(key)),
        workspace(ctx.workspaces->at(to.workspace)), receiver(workspace.find(to.kind, to.name)),
        dispatch(load_existing<dispatch_record>(ctx.rows, key)) {}

  context& ctx;
  const std::string& key;
  keys::receiver to;
  const workspace_view& workspace;
  const resource* receiver; ///< Null if it has been deleted.
  dispatch_record dispatch;

  /// Each receiver has a share as if it were an automation.
  [[nodiscard]] work_owner owner() const {
    return {to.workspace, static_cast<automation_id>(std::hash<std::string_view>{}(to.name))};
  }

  [[nodiscard]] instant deadline() const {
    const auto made_at = stamp_at(key, key.size() - keys::dispatch_id_bytes);
    // A stamp from a clock that was far ahead does not tell its age.
    const bool is_spent =
        is_far_ahead(made_at, ctx.now) && dispatch.attempts >= attempts_in_that_time;
    return is_spent ? ctx.now : made_at + tried_for;
  }

  /// Only Slack's replies have a body that matters. Reading others' large ones would hold up the
  /// shard's events.
  [[nodiscard]] bool reads_reply() const {
    return receiver != nullptr &&
           (!receiver->subscription || !receiver->subscription->connector.empty());
  }

  /// False, with nothing changed, if there would be too many.
  [[nodiscard]] bool count_open(int change) const {
    auto load_key = to.prefix(ctx.lease.shard, keys::family::receiver_load);
    auto busy = load<receiver_load>(ctx.rows, load_key).value_or(receiver_load{});
    const auto open = (busy.epoch == ctx.lease.epoch ? busy.open : 0) + change;
    if (open > most_open)
      return false;
    if (open == 0)
      ctx.rows.erase(std::move(load_key));
    else
      ctx.rows.put(std::move(load_key), receiver_load{ctx.lease.epoch, open});
    return true;
  }

  void set_status(dispatch_status status, instant next_attempt = never) {
    ctx.cancel_timer(dispatch_due{key, dispatch.next_attempt});
    dispatch.status = status;
    dispatch.epoch = 0;
    dispatch.next_attempt = next_attempt;
    ctx.rows.put(key, dispatch,
                 status == dispatch_status::pending ? never : ctx.now + dispatch_log_span);
    if (status == dispatch_status::pending)
      ctx.set_timer(dispatch_due{key, next_attempt});
  }

  /// Records a failed attempt. Without a `pause`, the dispatch is not tried again.
  void fail(std::string why, std::optional<duration> pause) {
    workspace.secrets()->hide(why);
    dispatch.last_error = shorten(to_valid_utf8(why), longest_error);
    if (pause && ctx.now < deadline())
      set_status(dispatch_status::pending, std::min(ctx.now + *pause, deadline()));
    else
      set_status(dispatch_status::failed);
  }

  [[nodiscard]] duration backoff() const {
    return doubled(first_backoff, dispatch.attempts - 1, longest_backoff);
  }
};

void handle(context& ctx, const dispatch_due& timer) {
  if (!ctx.rows.get(ctx.timer_key(timer)))
    return;
  dispatch_context one{ctx, timer.key};
  auto& dispatch = one.dispatch;
  if (dispatch.epoch == ctx.lease.epoch)
    return;
  if (one.receiver == nullptr)
    return one.fail(fmt::format("the {} was deleted", name_of(one.to.kind)), std::nullopt);
  auto request = dispatch_request(one.workspace, *one.receiver, one.key, dispatch, ctx.now);
  auto room = request ? ctx.node.calls().claim(one.owner(), needs_of(*request)) : nullptr;
  if (request && (!room || !one.count_open(1))) {
    // Dispatches that were postponed together must not all be retried at the same moment.
    const auto spread = static_cast<std::uint8_t>(one.key.back());
    return one.fail(room ? "it waits for earlier events, which the receiver has not answered yet"
                         : "it waits for room among its workspace's calls",
                    doubled(250ms, dispatch.times_put_off++, 5min) * (256 + spread) / 256);
  }
  ++dispatch.attempts;
  dispatch.last_attempt = ctx.now;
  dispatch.last_status = 0;
  if (!request)
    return one.fail(request.error().message, one.backoff());
  dispatch.epoch = ctx.lease.epoch;
  ctx.rows.put(one.key, dispatch);
  ctx.effects.emplace_back(effects::start_dispatch{
      one.key, gate::issue(gate::clear_notification(), no_money(), *std::move(request), timeout),
      std::move(room)});
}

void handle(context& ctx, const dispatch_finished& finished) {
  dispatch_context one{ctx, finished.key};
  if (one.dispatch.epoch != ctx.lease.epoch || !one.count_open(-1))
    return;
  const auto outcome = one.reads_reply() ? unspooled(finished.outcome) : finished.outcome;
  const auto* response = std::get_if<http_response>(&outcome);
  if (response == nullptr)
    return one.fail(std::get<call_failure>(outcome).message, one.backoff());
  one.dispatch.last_status = response->status;
  if (auto why = one.receiver != nullptr ? why_undelivered(*one.receiver, *response)
                                         : "it was deleted meanwhile") {
    const auto asked =
        std::min(retry_after(response->headers, ctx.now).value_or(duration{}), longest_backoff);
    return one.fail(*std::move(why), response->status == gone
                                         ? std::nullopt
                                         : std::optional{std::max(one.backoff(), asked)});
  }
  one.dispatch.last_error.clear();
  one.set_status(dispatch_status::delivered);
}

void handle(context& ctx, const say_in_slack& said) {
  call_slack(ctx, said);
}

} // namespace

void decide(context& ctx, shard_id /*shard*/, const dispatcher_command& command) {
  std::visit([&](const auto& inner) { handle(ctx, inner); }, command);
}

} // namespace reeve
