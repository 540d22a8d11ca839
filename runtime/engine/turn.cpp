#include "runtime/engine/turn.hpp"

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

void turn::respond(int status, std::string body) {
  reply = {.status = status, .body = std::move(body)};
}

void turn::refuse(int status, std::string reason, findings errors) {
  reply = {.status = status, .body = std::move(reason), .errors = std::move(errors)};
}

} // namespace reeve
