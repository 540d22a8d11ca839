#include "runtime/ledger/decide.hpp"

#include "runtime/ledger/budget_queue.hpp"
#include "runtime/ledger/reservations.hpp"

/// Requests are served first come, first served. One that waits for its automation's daily cap does
/// so in that automation's queue, where it holds up no other automation; one that waits for the
/// month or the credits does so in the workspace's.
///
/// No queue is forgotten. Its first request waits for a reservation, whose `settle_budget` serves
/// the queue, or behind a request of its automation in the workspace's queue, whose leaving does.
namespace reeve {
namespace {

constexpr std::size_t requests_per_decision = 64;

budget_queue workspace_queue(context& ctx, const correlation& about) {
  return {ctx, about.workspace, std::nullopt};
}

budget_queue automation_queue(context& ctx, const correlation& about) {
  return {ctx, about.workspace, about.automation};
}

/// A withdrawal may overtake its request, so the mark of its arrival is what counts.
bool is_withdrawn(context& ctx, const reserve_budget& request) {
  return ctx.rows.get(keys::received(withdraw_budget_request{request.about}.to_record()))
      .has_value();
}

obstacle try_front(context& ctx, const budget_queue& queue, const reserve_budget& request) {
  if (is_withdrawn(ctx, request))
    return obstacle::none;
  if (queue.front_is_outdated()) {
    ctx.send(reserve_again{request.about});
    return obstacle::none;
  }
  return try_to_reserve(ctx, request,
                        !queue.is_workspaces() && !workspace_queue(ctx, request.about).empty());
}

/// False if the queue must wait.
bool serve_front(context& ctx, budget_queue& queue) {
  const auto request = queue.front();
  const auto waits_for = try_front(ctx, queue, request);
  if (waits_for == (queue.is_workspaces() ? obstacle::workspace_caps : obstacle::daily_cap))
    return false;
  queue.pop();
  if (waits_for == obstacle::workspace_caps) {
    // The rest stay, or they would all move back and forth for each call when both caps are tight.
    workspace_queue(ctx, request.about).push(request);
    return false;
  }
  if (waits_for == obstacle::daily_cap)
    automation_queue(ctx, request.about).push(request);
  else if (queue.is_workspaces())
    automation_queue(ctx, request.about).review_soon();
  return true;
}

void serve(context& ctx, budget_queue queue) {
  for (std::size_t served = 0; !queue.empty(); ++served) {
    if (served == requests_per_decision)
      return queue.review_soon();
    if (!serve_front(ctx, queue))
      return;
  }
}

void serve_both_queues(context& ctx, const correlation& about) {
  serve(ctx, workspace_queue(ctx, about));
  serve(ctx, automation_queue(ctx, about));
}

void handle(context& ctx, const reserve_budget& request) {
  auto own = automation_queue(ctx, request.about);
  auto shared = workspace_queue(ctx, request.about);
  const bool follows_own = request.daily_cap && !own.empty();
  const auto waits_for = try_to_reserve(ctx, request, follows_own || !shared.empty());
  if (waits_for == obstacle::none || is_withdrawn(ctx, request))
    return;
  (follows_own || waits_for == obstacle::daily_cap ? own : shared).push(request);
  ctx.send(budget_queued{request.about});
}

void handle(context& ctx, const withdraw_budget_request& withdrawal) {
  serve_both_queues(ctx, withdrawal.about);
}

void handle(context& ctx, const settle_budget& bill) {
  const auto& about = bill.about;
  const auto reserved = load<reservation_record>(
      ctx.rows, keys::reservation(about.workspace, about.run, about.number));
  settle(ctx, bill);
  serve_both_queues(ctx, about);
  // A child's reservation also holds back the requests of its callers.
  for (const auto& caller : reserved.value_or(reservation_record{}).callers)
    serve(ctx, {ctx, about.workspace, caller.automation});
}

/// This spares the automation's queue a wait for a cap that was raised. It enforces nothing: a run
/// takes no reply that was given under another cap than its present one.
void handle(context& ctx, const daily_cap_changed& change) {
  automation_queue(ctx, change.about).mark_outdated();
  serve_both_queues(ctx, change.about);
}

void handle(context& ctx, const review_budget_queue& review) {
  budget_queue queue{ctx, review.workspace, review.automation};
  queue.note_review(review.due);
  serve(ctx, std::move(queue));
}

} // namespace

void decide(context& ctx, ledger_id /*ledger*/, const ledger_command& command) {
  std::visit([&](const auto& inner) { handle(ctx, inner); }, command);
}

} // namespace reeve
