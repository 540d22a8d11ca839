#include "runtime/agent/cost.hpp"

#include <algorithm>
#include <limits>

namespace reeve {
namespace {

__extension__ using wide = __int128;

constexpr wide priced_tokens = 1'000'000;
constexpr wide most_money = std::numeric_limits<money>::max();

/// What a server's chat template may add around each message, and to the whole.
constexpr std::int64_t tokens_around_message = 16;
constexpr std::int64_t tokens_around_conversation = 128;

wide millionths(std::int64_t tokens, money price) {
  return std::clamp<wide>(wide{std::max<std::int64_t>(tokens, 0)} * price, 0,
                          most_money * priced_tokens);
}

} // namespace

money cost_of(const token_usage& usage, const token_prices& price) {
  const auto total = millionths(usage.input, price.input) + millionths(usage.output, price.output) +
                     millionths(usage.cached_input, price.cached_input) +
                     millionths(usage.cache_write, price.cache_write);
  return static_cast<money>(std::min((total + priced_tokens - 1) / priced_tokens, most_money));
}

token_usage worst_case_usage(const std::vector<chat_message>& messages,
                             std::uint32_t max_output_tokens) {
  token_usage usage{.input = tokens_around_conversation, .output = max_output_tokens};
  // No token is shorter than a byte.
  for (const auto& message : messages)
    usage.input += static_cast<std::int64_t>(message.text.size()) + tokens_around_message;
  return usage;
}

} // namespace reeve
