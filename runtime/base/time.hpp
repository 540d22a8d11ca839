#pragma once

#include "runtime/base/result.hpp"

#include <chrono>
#include <string>
#include <string_view>

namespace reeve {

using duration = std::chrono::microseconds;
using instant = std::chrono::sys_time<duration>;

/// Later than any real time; stands for "no deadline".
inline constexpr instant never = instant::max();

/// RFC 3339 in UTC: whole seconds as `2027-01-04T09:00:00Z`, other times with milliseconds.
std::string format_time(instant time);
/// RFC 3339 with any offset, or a bare date as midnight UTC.
result<instant> parse_time(std::string_view text);

/// `250ms`, `90s`, `1h30m`, `7d`, `2w`. Never negative, and at most 100 years.
result<duration> parse_duration(std::string_view text);
/// The shortest spelling that `parse_duration` reads back.
std::string format_duration(duration span);

} // namespace reeve
