// What a decider does with a decision for which the disk has no room.

#include "actors/decider.hpp"

#include "runtime/kernel/disk_needs.hpp"

#include <utility>

namespace reeve {

void decider::lack_room(const no_room& lack) {
  auto& first = waiting_.front();
  const auto& envelope = envelope_of(first.sent());
  const bool was_short_before = first.shortage.has_value();
  first.shortage = disk_shortage{lack.bytes, was_short_before};
  start_over();
  if (!was_short_before && !is_new_work(first.sent()))
    return;
  if (std::holds_alternative<run_message>(first.sent()) && !envelope.caller)
    return set_first_aside();
  refuse_first({.code = response_code::disk_full, .body = lack.what()});
}

/// The run's other messages pass it, so the run can still be cancelled or have a step approved.
void decider::set_first_aside() {
  if (set_aside_.empty())
    around_->after_next_look_at_disk(
        [post = post_] { post({[](decider& self) { self.take_up_again(); }}); });
  set_aside_.push_back(std::move(waiting_.front()));
  waiting_.pop_front();
}

void decider::take_up_again() {
  for (auto& one : std::exchange(set_aside_, {})) {
    one.number = ++taken_;
    waiting_.push_back(std::move(one));
  }
  work();
}

} // namespace reeve
