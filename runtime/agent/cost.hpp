#pragma once

#include "runtime/calls/call.hpp"
#include "runtime/definition/model.hpp"

namespace reeve {

/// Rounds up to the billionth of a dollar, and saturates rather than overflow.
money cost_of(const token_usage& usage, const token_prices& price);

/// The most that a call can use: what it is charged when its real usage is unknown.
token_usage worst_case_usage(const std::vector<chat_message>& messages,
                             std::uint32_t max_output_tokens);

} // namespace reeve
