#include "runtime/agent/cost.hpp"

#include "runtime/agent/window.hpp"

#include <algorithm>
#include <limits>

namespace reeve {
namespace {

__extension__ using wide = __int128;

constexpr wide priced_tokens = 1'000'000;
constexpr wide most_money = std::numeric_limits<money>::max();

/// What a server's chat template may add around each message, call or tool, and to the whole.
constexpr std::size_t tokens_around_piece = 16;
constexpr std::int64_t tokens_around_conversation = 128;
constexpr std::int64_t tokens_around_tools = 600;
/// The Responses API takes no lower limit.
constexpr std::uint32_t least_output_tokens = 16;
/// Prose has about four bytes to a token, and few models write as fast as this.
constexpr std::int64_t few_bytes_per_token = 2;
constexpr duration short_time_per_token = std::chrono::milliseconds{5};
constexpr wide one_hour = duration{std::chrono::hours{1}}.count();

wide millionths(std::int64_t tokens, money price) {
  return std::clamp<wide>(wide{std::max<std::int64_t>(tokens, 0)} * price, 0,
                          most_money * priced_tokens);
}

token_prices at_highest_input_price(token_prices price) {
  price.input = std::max({price.input, price.cached_input, price.cache_write});
  return price;
}

} // namespace

money cost_of(const token_usage& usage, const token_prices& price) {
  const auto total = millionths(usage.input, price.input) + millionths(usage.output, price.output) +
                     millionths(usage.cached_input, price.cached_input) +
                     millionths(usage.cache_write, price.cache_write);
  return static_cast<money>(std::min((total + priced_tokens - 1) / priced_tokens, most_money));
}

token_prices prices_for(const token_usage& usage, const model_definition& model) {
  const auto prompt = wide{usage.input} + usage.cached_input + usage.cache_write;
  const auto& above = model.long_prompt;
  return above && prompt > above->tokens ? above->price : model.price;
}

token_prices highest_prices(std::int64_t input_tokens, const model_definition& model) {
  const auto& usual = model.price;
  const auto longest = prices_for({input_tokens}, model);
  return {std::max(usual.input, longest.input), std::max(usual.output, longest.output),
          std::max(usual.cached_input, longest.cached_input),
          std::max(usual.cache_write, longest.cache_write)};
}

std::int64_t most_tokens_in(std::span<const chat_message> messages,
                            std::span<const tool_offer> tools) {
  auto pieces = messages.size() + tools.size();
  for (const auto& message : messages)
    pieces += message.calls.size();
  return static_cast<std::int64_t>(size_of(messages) + size_of(tools) +
                                   pieces * tokens_around_piece) +
         tokens_around_conversation + (tools.empty() ? 0 : tokens_around_tools);
}

token_usage estimate_usage(const broken_call& seen) {
  auto usage = seen.reported.value_or(token_usage{seen.most_input_tokens / few_bytes_per_token});
  const auto written = (static_cast<std::int64_t>(seen.streamed_bytes) + 1) / few_bytes_per_token +
                       seen.before_answer / short_time_per_token;
  usage.output = std::max(usage.output, std::min<std::int64_t>(written, seen.max_output_tokens));
  return usage;
}

price_range price_of_question(std::int64_t input_tokens, std::uint32_t max_output_tokens,
                              const token_prices& price) {
  return {cost_of({input_tokens, std::min(least_output_tokens, max_output_tokens)},
                  at_highest_input_price(price)),
          cost_of({input_tokens, max_output_tokens}, at_highest_input_price(price))};
}

std::uint32_t output_tokens_for(money amount, std::int64_t input_tokens,
                                std::uint32_t max_output_tokens, const token_prices& price) {
  if (price.output == 0)
    return max_output_tokens;
  const auto spare =
      amount * priced_tokens - millionths(input_tokens, at_highest_input_price(price).input);
  return static_cast<std::uint32_t>(std::min<wide>(spare / price.output, max_output_tokens));
}

money cost_of_time(duration span, money per_hour) {
  return static_cast<money>(
      std::min((wide{span.count()} * per_hour + one_hour - 1) / one_hour, most_money));
}

duration time_for(money amount, money per_hour) {
  return duration{static_cast<std::int64_t>(std::min(amount * one_hour / per_hour, most_money))};
}

} // namespace reeve
