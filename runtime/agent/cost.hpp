#pragma once

#include "runtime/model/call.hpp"
#include "runtime/model/model.hpp"
#include "runtime/policy/budget.hpp"

namespace reeve {

/// Rounds up to the billionth of a dollar, and saturates rather than overflow.
money cost_of(const token_usage& usage, const token_prices& price);

/// The prices at which a call that used this much is charged.
token_prices prices_for(const token_usage& usage, const model_definition& model);
/// The highest prices that a call with up to `input_tokens` can be charged at.
token_prices highest_prices(std::int64_t input_tokens, const model_definition& model);

/// The most tokens that these can come to, since no token is shorter than a byte.
std::int64_t most_tokens_in(std::span<const chat_message> messages,
                            std::span<const tool_offer> tools = {});

/// What was seen of a model's call that broke off.
struct broken_call {
  std::int64_t most_input_tokens = 0; ///< From `most_tokens_in`.
  std::uint32_t max_output_tokens = 0;
  std::optional<token_usage> reported; ///< By the provider, so far.
  std::size_t streamed_bytes = 0;
  duration before_answer{}; ///< In this time the model may have thought without showing it.
};

/// Takes the provider's counts as far as they go, and errs upward in the rest.
token_usage estimate_usage(const broken_call& seen);

/// From the shortest useful answer to the longest allowed one, with the input at its highest price.
price_range price_of_question(std::int64_t input_tokens, std::uint32_t max_output_tokens,
                              const token_prices& price);

/// The longest answer that `amount` pays for. `amount` is within `price_of_question`.
std::uint32_t output_tokens_for(money amount, std::int64_t input_tokens,
                                std::uint32_t max_output_tokens, const token_prices& price);

/// `cost_of_time` rounds up, and `time_for` rounds down.
money cost_of_time(duration span, money per_hour);
duration time_for(money amount, money per_hour);

} // namespace reeve
