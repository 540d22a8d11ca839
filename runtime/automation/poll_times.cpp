#include "runtime/automation/poll_times.hpp"

#include "runtime/base/backoff.hpp"
#include "runtime/records/clock.hpp"

namespace reeve {
namespace {

using std::chrono::days;

/// An item may be listed a while after the time that it bears, and clocks differ.
constexpr duration poll_overlap = std::chrono::minutes{10};
/// Services limit how far back they may be asked.
constexpr duration longest_empty_stretch = days{7};
constexpr duration look_back_after_wrong_clock = days{30};
constexpr duration longest_poll_backoff = std::chrono::hours{1};

} // namespace

instant recent_since(instant now) {
  return std::chrono::floor<std::chrono::seconds>(now - poll_overlap);
}

void choose_start(poll_attempt& poll, const poll_position& position, bool backfill) {
  const bool is_first = position.read.empty();
  const bool has_lost_ids = !is_first && position.read_at + poll_id_span <= poll.began_at;
  if (position.read != poll.read || has_lost_ids) {
    // From the very beginning, or an old item would pass for a new one once it is edited.
    poll.since = {};
    poll.notes_only = !is_first || !backfill;
    if (has_lost_ids)
      poll.warnings.emplace_back("no poll has succeeded for 400 days, so the ids have expired, and "
                                 "this one only notes what is there");
  } else if (position.since > poll.began_at) {
    poll.since = std::min(recent_since(poll.began_at),
                          std::max(position.earliest_since,
                                   recent_since(poll.began_at - look_back_after_wrong_clock)));
  } else {
    poll.since = position.since;
  }
}

void move_position(poll_position& position, const poll_attempt& poll) {
  const auto& found = poll.found.value();
  const auto covered = recent_since(std::min(poll.began_at, found.service_time.value_or(never)));
  if (poll.notes_only || position.read != poll.read)
    position = {.read = poll.read, .covered_once = poll.since, .earliest_since = poll.since};
  auto since = covered;
  const bool is_complete = found.fault.empty() && poll.left == 0 && !found.lacks_newest;
  if (!poll.notes_only) {
    if (!is_complete)
      since = poll.since;
    else if (found.listed == 0) // A service in trouble may say that it has nothing.
      since = std::min(covered, std::max(poll.since, covered - longest_empty_stretch));
    else if (found.was_paged) // An item slips between two pages if one before it is removed.
      since = std::min(covered, position.covered_once);
  }
  position.since = std::max(since, std::min(position.earliest_since, poll.since));
  position.covered_once = is_complete && found.listed > 0 ? covered : position.since;
  position.read_at = poll.began_at;
  position.listed = found.listed;
}

instant next_poll_after(const poll_record& state, duration every, std::string_view read,
                        std::uint32_t version, instant now) {
  const auto& last = state.last;
  if (!last || last->read != read || (last->error && last->version != version) ||
      is_far_ahead(last->ended_at, now))
    return now;
  // One item that has no id must not delay the others.
  if (last->found)
    return last->began_at + every;
  return last->ended_at + doubled(every, state.failures, std::max(every, longest_poll_backoff));
}

} // namespace reeve
