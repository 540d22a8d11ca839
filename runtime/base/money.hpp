#pragma once

#include "runtime/base/json.hpp"

#include <cstdint>
#include <string>

namespace reeve {

/// Billionths of a dollar.
using money = std::int64_t;

inline constexpr money one_dollar = 1'000'000'000;

/// Reads a number of dollars, from zero to a million, to the nearest billionth.
result<money> money_from_json(const json::value& dollars);
/// Dollars as an exact decimal without trailing zeros, such as `0.0054`; also valid JSON.
std::string format_dollars(money amount);
json::value money_to_json(money amount);

} // namespace reeve
