#pragma once

#include "runtime/records/poll.hpp"

/// The times of a poll: when the next is due, and what it sees as `poll.since`.
namespace reeve {

/// Sets the `since` and `notes_only` of a poll that is about to begin.
void choose_start(poll_attempt& poll, const poll_position& position, bool backfill);
/// Where to begin in a list that is too long to be noted whole.
instant recent_since(instant now);

/// Moves on after a poll whose read has succeeded, and never past an item that may lack its run.
void move_position(poll_position& position, const poll_attempt& poll);

/// `read` and `version` are today's.
instant next_poll_after(const poll_record& state, duration every, std::string_view read,
                        std::uint32_t version, instant now);

} // namespace reeve
