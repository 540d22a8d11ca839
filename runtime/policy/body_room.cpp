#include "runtime/policy/body_room.hpp"

#include "runtime/base/limits.hpp"

#include <algorithm>

namespace reeve {
namespace {

/// A body that is too small for a blob is parsed before it waits for its decision.
constexpr std::size_t memory_for(std::size_t bytes) {
  constexpr std::size_t parsed_for_byte = 5;
  return bytes + parsed_for_byte * std::min(bytes, limits::least_blob_bytes);
}

std::size_t next_step(std::size_t received, std::size_t most) {
  return std::min(2 * received, most);
}

} // namespace

body_room::ticket body_room::open(std::uint64_t sender, std::size_t most_bytes) {
  bodies_[++last_] = {.sender = sender, .most = most_bytes};
  return last_;
}

bool body_room::admit(ticket body, std::size_t received) {
  auto& state = bodies_.at(body);
  state.received = received;
  if (received <= state.granted || (waiting_.empty() && try_to_grant(state)))
    return true;
  waiting_.push_back(body);
  return false;
}

void body_room::complete(ticket body, std::size_t size) {
  set_grant(bodies_.at(body), size, size);
}

void body_room::close(ticket body) {
  if (const auto found = bodies_.find(body); found != bodies_.end()) {
    set_grant(found->second, 0, found->second.most);
    bodies_.erase(found);
    std::erase(waiting_, body);
  }
}

std::optional<body_room::ticket> body_room::next_admitted() {
  const auto held_by = [this](ticket body) { return state_of(bodies_.at(body).sender).held; };
  auto order = waiting_;
  std::ranges::stable_sort(order, {}, held_by);
  bool is_room_awaited = false;
  for (const auto next : order) {
    // Or a stream of smaller bodies would keep a large one waiting for ever.
    if (is_room_awaited && held_by(next) > 0)
      break;
    auto& body = bodies_.at(next);
    if (try_to_grant(body)) {
      std::erase(waiting_, next);
      return next;
    }
    is_room_awaited |= state_of(body.sender).whole_bodies == 0;
  }
  return std::nullopt;
}

bool body_room::is_crowded(ticket body) const {
  constexpr std::size_t most_waiting = 1024;
  constexpr std::ptrdiff_t most_of_sender = 256;
  const auto sender_of = [this](ticket one) { return bodies_.at(one).sender; };
  return waiting_.size() > most_waiting ||
         std::ranges::count(waiting_, sender_of(body), sender_of) > most_of_sender;
}

body_room::sender_state body_room::state_of(std::uint64_t sender) const {
  const auto found = senders_.find(sender);
  return found == senders_.end() ? sender_state{} : found->second;
}

bool body_room::try_to_grant(body_state& body) {
  const auto own = state_of(body.sender);
  const auto more_for = [&body](std::size_t bytes) {
    return memory_for(bytes) - memory_for(body.granted);
  };
  const auto step = next_step(body.received, body.most);
  if (used_ + more_for(step) + memory_for(limits::body_bytes) <= share_ &&
      own.held + more_for(step) <= share_ / 4) {
    set_grant(body, step, body.most);
    return true;
  }
  // Under the least memory limit, the largest body is a little more than the whole share.
  const auto rest = more_for(body.most);
  if ((used_ + rest > share_ && used_ > memory_for(body.granted)) ||
      (own.whole_bodies > 0 && own.held + rest > share_ / 2))
    return false;
  set_grant(body, body.most, body.most);
  return true;
}

void body_room::set_grant(body_state& body, std::size_t granted, std::size_t most) {
  const auto count_whole = [&body] { return body.granted == body.most ? 1U : 0U; };
  auto& sender = senders_[body.sender];
  used_ -= memory_for(body.granted);
  sender.held -= memory_for(body.granted);
  sender.whole_bodies -= count_whole();
  body.granted = granted;
  body.most = most;
  used_ += memory_for(granted);
  sender.held += memory_for(granted);
  sender.whole_bodies += count_whole();
  if (sender.held == 0)
    senders_.erase(body.sender);
}

} // namespace reeve
