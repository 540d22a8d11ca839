#include "runtime/kernel/context.hpp"

#include "runtime/base/digest.hpp"

#include <utility>

namespace reeve {

void run_memo::drop_large_values() {
  if (std::exchange(has_large_payload, false))
    stimulus = trigger = masked_stimulus = masked_trigger = nullptr;
  if (std::exchange(has_large_outputs, false))
    std::erase_if(finished_steps, [](const auto& step) { return step.second.is_large; });
}

void context::put_timer(timer_record row) {
  rows.put(keys::timer(row), row);
  if (row.due <= now)
    effects.emplace_back(effects::deliver{std::move(row)});
  else
    effects.emplace_back(effects::timer_set{row.due});
}

void context::put_in_outbox(outbox_record row) {
  rows.put(keys::outbox(row), row);
  effects.emplace_back(effects::mail{std::move(row)});
}

void context::audit(workspace_id workspace, std::string action, std::string subject,
                    std::string details) {
  auto key = keys::spread(lease.shard, keys::family::audit, workspace);
  append_number(key, now.time_since_epoch().count());
  auto bytes = encode(audit_record{now, caller->number, caller->email, std::move(action),
                                   std::move(subject), std::move(details)});
  // Several actors of one shard may write in the same microsecond.
  key += sha256(bytes).substr(0, 8);
  rows.put_bytes(std::move(key), std::move(bytes));
}

void context::respond(response_code code, std::string body) {
  reply = {.code = code, .body = std::move(body)};
}

void context::refuse(response_code code, std::string reason, diagnostics errors) {
  reply = {.code = code, .body = std::move(reason), .errors = std::move(errors)};
}

} // namespace reeve
