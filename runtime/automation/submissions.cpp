#include "runtime/automation/submissions.hpp"

#include "runtime/api/page_address.hpp"
#include "runtime/automation/reads.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/base/limits.hpp"

namespace reeve {
namespace {

std::string key_of_page_token(automation_id automation, const accepted_delivery& accepted) {
  return keys::seen(automation, sha256("t" + accepted.submission.value().serial));
}

std::uint32_t& page_runs_this_minute(automation_context& automation) {
  auto& activity = automation.activity;
  const instant minute = std::chrono::floor<std::chrono::minutes>(automation.ctx.now);
  if (std::exchange(activity.page_minute, minute) != minute)
    activity.page_runs = 0;
  return activity.page_runs;
}

} // namespace

bool may_submit(automation_context& automation, const accepted_delivery& accepted) {
  auto& ctx = automation.ctx;
  const auto seen = ctx.rows.get_all(
      {seen_key(automation.id(), accepted), key_of_page_token(automation.id(), accepted)});
  if (seen.front())
    return true;
  if (seen.back())
    ctx.refuse(response_code::stale, "This page has already been sent, with other values.");
  else if (has_public_page(automation.version()) &&
           page_runs_this_minute(automation) >= limits::page_runs)
    ctx.refuse(response_code::too_many, "This page has started its most runs for this minute.");
  return !ctx.reply.refused();
}

void settle_submission(automation_context& automation, const webhook_stimulus& hook,
                       const accepted_delivery& accepted, const delivery_record& record) {
  auto& ctx = automation.ctx;
  if (record.outcome == delivery_outcome::started) {
    ++page_runs_this_minute(automation);
    ctx.rows.put(key_of_page_token(automation.id(), accepted), seen_record{ctx.now, record.run},
                 ctx.now + hook.dedupe_window);
  } else if (record.outcome != delivery_outcome::duplicate) {
    if (record.outcome == delivery_outcome::skipped)
      ctx.rows.erase(seen_key(automation.id(), accepted));
    ctx.refuse(response_code::conflict, "No run was started: " + record.reason);
  }
}

} // namespace reeve
