#include "runtime/engine/turn.hpp"

#include "runtime/base/digest.hpp"

namespace reeve {

void turn::post(notice due) {
  rows.put(keys::timer(due), due);
  if (due.due <= now)
    effects.emplace_back(effects::deliver{std::move(due)});
  else
    effects.emplace_back(effects::timer_set{due.due});
}

bool turn::accept(const notice& due) {
  auto key = keys::timer(due);
  if (!rows.get(key))
    return false;
  rows.erase(std::move(key));
  return true;
}

void turn::post(letter sent) {
  rows.put(keys::outbox(sent), sent);
  effects.emplace_back(effects::mail{std::move(sent)});
}

bool turn::accept(const letter& sent) {
  // A letter comes twice only if a crash kept it in the outbox, and then at the next start.
  constexpr duration remembered = std::chrono::days{90};
  auto key = keys::received(sent);
  if (rows.get(key))
    return false;
  rows.put_bytes(std::move(key), std::string{record_format}, now + remembered);
  return true;
}

void turn::audit(workspace_id workspace, std::string action, std::string subject,
                 std::string details) {
  auto key = keys::spread(held.shard, keys::family::audit, workspace);
  append_number(key, now.time_since_epoch().count());
  auto bytes = encode(audit_record{now, caller->number, caller->email, std::move(action),
                                   std::move(subject), std::move(details)});
  // Several actors of one shard may write in the same microsecond.
  key += sha256(bytes).substr(0, 8);
  rows.put_bytes(std::move(key), std::move(bytes));
}

void turn::respond(int status, std::string body) {
  reply = {.status = status, .body = std::move(body)};
}

void turn::refuse(int status, std::string reason, findings errors) {
  reply = {.status = status, .body = std::move(reason), .errors = std::move(errors)};
}

} // namespace reeve
