#include "actors/backlog_pump.hpp"

namespace reeve {
namespace {

using namespace std::chrono_literals;

/// Timers follow the wall clock, which may be set while a shard sleeps.
constexpr duration longest_sleep = 10s;
constexpr duration pause_after_failure = 30s;

} // namespace

void backlog_pump::restart() {
  ++readings_;
  backlog_ = backlog{shard_};
  pull();
}

void backlog_pump::expect_timer(instant due) {
  backlog_.expect_timer(due);
  pull();
}

/// Returns a callback that is safe on any thread. It runs `work` on the shard's actor, unless the
/// backlog has been restarted by then.
template <class Result>
std::function<void(Result)>
backlog_pump::for_this_reading(void (backlog_pump::*work)(const Result&)) {
  return [this, post = post_, reading = readings_, work](Result result) {
    post([this, reading, work, result = std::move(result)] {
      if (reading == readings_)
        (this->*work)(result);
    });
  };
}

void backlog_pump::pull() {
  if (around_->hold_on(shard_).draining)
    return;
  const auto now = around_->now();
  auto scan = backlog_.next_scan(now);
  if (!scan)
    return sleep_until(backlog_.next_due(), now);
  wanted_rows wanted;
  wanted.scans.push_back(*std::move(scan));
  around_->read(shard_, std::move(wanted), for_this_reading(&backlog_pump::take));
}

void backlog_pump::sleep_until(instant due, instant now) {
  if (due >= alarm_at_)
    return;
  const auto sleep = std::min(due - now, longest_sleep);
  alarm_at_ = now + sleep;
  post_after_(sleep, [this, number = ++alarms_] {
    if (number != alarms_)
      return;
    alarm_at_ = never;
    pull();
  });
}

void backlog_pump::take(const fetched_rows& fetched) {
  if (fetched.scans.empty())
    return;
  for (auto& sent : backlog_.take(fetched.scans.begin()->second, around_->now())) {
    envelope_of(sent).reply = for_this_reading(&backlog_pump::done);
    around_->send_from_backlog(std::move(sent));
  }
  pull();
}

void backlog_pump::done(const response& given) {
  backlog_.done();
  // The timer's row is still stored, but before the key at which the backlog's next scan starts.
  if (given.code == response_code::internal_error || given.code == response_code::disk_full)
    post_after_(pause_after_failure, [this] { expect_timer(instant{}); });
  pull();
}

} // namespace reeve
