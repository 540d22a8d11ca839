#pragma once

#include "runtime/run/action.hpp"
#include "runtime/run/active_step.hpp"

/// A model that picks a write which it has already made is told so, and the write is not sent. If
/// it has read that and picks it once more it may well mean it, so a person is asked.
namespace reeve {

enum class repetition : std::uint8_t {
  none,
  dealt_with,  ///< The model has been told, or the call waits to see how an equal one ends.
  insisted_on, ///< It needs a person's word.
};

/// Only an agent's writes can be repetitions. Its work in the sandbox never is, since the same
/// command does something else once the files have changed.
[[nodiscard]] repetition check_for_repetition(const active_step& step, const action& planned);

/// The same for calls of one tool whose arguments differ only in spelling, or in what is not sent.
std::string digest_of_call(const action& planned);

} // namespace reeve
