#pragma once

#include "runtime/base/time.hpp"

#include <cstdint>
#include <tuple>

namespace reeve {

/// What a run works alone for, if it has its node's one turn.
enum class solo_turn : std::uint8_t { none, for_steps, for_reply };

/// What a run knows of the crashes during its work. `runtime/run/crash_loops.hpp` has the rules.
struct crash_history {
  std::uint64_t epoch = 0; ///< Of the run's last decision.
  /// That decision left it with a step to take or a call in flight, on a node that was not
  /// stopping. So if the next one is in another epoch, the node has crashed.
  bool is_at_work = false;
  std::uint32_t in_a_row = 0;
  instant resumed_at; ///< After the last of those.
  solo_turn turn = solo_turn::none;
  std::uint32_t times_alone = 0; ///< Crashes during its turns, since it last got further.
  bool was_on_reply = false;     ///< One of those turns was for a reply.

  static auto fields(auto& self) {
    return std::tie(self.epoch, self.is_at_work, self.in_a_row, self.resumed_at, self.turn,
                    self.times_alone, self.was_on_reply);
  }
};

} // namespace reeve
