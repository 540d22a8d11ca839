// How a decider gets the rows that are not in memory.

#include "actors/decider.hpp"

#include "runtime/decide.hpp"

#include <algorithm>

namespace reeve {
namespace {

constexpr std::size_t most_read_ahead_again = 256;
/// Limits how often reading ahead may examine each waiting message, which bounds its cost.
constexpr std::size_t most_looks_at_a_message = 8;

} // namespace

void decider::read_for(waiting_message& one, wanted_rows missed) {
  std::vector<std::string> ahead;
  for (auto& key : keys_read_by(one.sent(), around_->now()))
    if (std::ranges::count(missed.keys, key) == 0 && !around_->peek()(key).known)
      ahead.push_back(std::move(key));
  missed.keys.insert(missed.keys.end(), ahead.begin(), ahead.end());
  if (missed.empty())
    return;
  one.is_reading = true;
  around_->read(shard_of(one.sent()), std::move(missed),
                [post = post_, number = one.number, ahead](fetched_rows rows) {
                  for (const auto& key : ahead)
                    rows.values.erase(key);
                  post({[number, rows = std::move(rows)](decider& self) mutable {
                    self.take_rows(number, std::move(rows));
                  }});
                });
}

/// A miss may mean that the cache has dropped what was read ahead, for the next messages too.
void decider::read_ahead_again() {
  const auto first = waiting_.front().number;
  if (first < next_look_ahead_)
    return;
  const auto count = std::min(waiting_.size(), most_read_ahead_again);
  next_look_ahead_ = first + 1 + count / most_looks_at_a_message;
  for (std::size_t place = 1; place < count; ++place)
    if (!waiting_[place].is_reading)
      read_for(waiting_[place]);
}

void decider::take_rows(std::uint64_t message_number, fetched_rows rows) {
  auto place = message_number - waiting_.front().number;
  // The numbers are in a row unless a request to stop has passed others.
  if (place >= waiting_.size() || waiting_[place].number != message_number)
    place = static_cast<std::size_t>(
        std::ranges::find(waiting_, message_number, &waiting_message::number) - waiting_.begin());
  waiting_.at(place).is_reading = false;
  if (place != 0)
    return;
  rows_.add(std::move(rows));
  work();
}

} // namespace reeve
