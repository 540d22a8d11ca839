#include "actors/solo_turns.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <iterator>
#include <utility>

namespace reeve {

void solo_turns::ask(const effects::want_turn& wanted) {
  later_(wanted.rest, [this, wanted] {
    {
      const std::lock_guard lock{mutex_};
      if (waiting_.try_emplace(wanted.run, request{wanted.length}).second)
        order_of_steps_.push_back(wanted.run);
    }
    begin_next();
  });
}

void solo_turns::give_up(const run_id& run) {
  std::unique_lock lock{mutex_};
  if (!current_ || current_->run != run || !current_->is_open)
    return;
  const auto number = current_->number;
  lock.unlock();
  finish(number);
}

solo_turns::outcome_listener solo_turns::in_turn(const run_id& run, duration length,
                                                 outcome_listener done) {
  return [this, run, length, done = std::move(done)](call_outcome outcome) {
    std::unique_lock lock{mutex_};
    // A failure brings no data that could do harm, and a cancel waits for it.
    if (std::holds_alternative<call_failure>(outcome) ||
        (current_ && current_->run == run && current_->is_open)) {
      lock.unlock();
      return done(std::move(outcome));
    }
    waiting_.try_emplace(run, request{length})
        .first->second.replies.emplace_back(
            [done, outcome = std::move(outcome)]() mutable { done(std::move(outcome)); });
    order_of_replies_.push_back(run);
    lock.unlock();
    begin_next();
  };
}

void solo_turns::begin_next() {
  std::unique_lock lock{mutex_};
  if (current_)
    return;
  decltype(waiting_)::node_type next;
  for (auto* order : {&order_of_replies_, &order_of_steps_})
    for (; !next && !order->empty(); order->pop_front())
      next = waiting_.extract(order->front());
  if (!next)
    return;
  const auto begun = current_.emplace(turn{next.key(), ++turns_});
  lock.unlock();
  run_message sent{begun.run, begin_turn{!next.mapped().replies.empty()}};
  sent.envelope.reply = [this, begun,
                         asked = std::move(next.mapped())](const response& given) mutable {
    take_response(begun, std::move(asked), !given.refused());
  };
  send_(std::move(sent));
}

void solo_turns::take_response(turn begun, request asked, bool is_taken) {
  if (is_taken) {
    const std::lock_guard lock{mutex_};
    begun.is_open = true;
    current_ = begun;
    if (auto meanwhile = waiting_.extract(begun.run))
      std::ranges::move(meanwhile.mapped().replies, std::back_inserter(asked.replies));
    if (std::exchange(last_logged_, begun.run) != begun.run)
      spdlog::warn("{} was at work in three crashes in a row or more, and resumes alone",
                   to_string(begun.run));
  }
  for (const auto& pass_on : asked.replies)
    pass_on();
  if (is_taken)
    later_(asked.length, [this, begun] { time_out(begun); });
  else
    finish(begun.number);
}

/// The message waits behind the run's work, so a long decision keeps the turn until it is made.
void solo_turns::time_out(const turn& begun) {
  {
    const std::lock_guard lock{mutex_};
    if (!current_ || current_->number != begun.number)
      return;
    current_->is_open = false;
  }
  run_message sent{begun.run, end_turn{}};
  sent.envelope.reply = [this, number = begun.number](const response& /*given*/) {
    finish(number);
  };
  send_(std::move(sent));
}

void solo_turns::finish(std::uint64_t number) {
  {
    const std::lock_guard lock{mutex_};
    if (!current_ || current_->number != number)
      return;
    current_.reset();
  }
  // A shard that has gone refuses at once, so a direct call could nest for each of its runs.
  later_({}, [this] { begin_next(); });
}

} // namespace reeve
