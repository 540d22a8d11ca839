#pragma once

#include "runtime/base/time.hpp"

#include <cctz/time_zone.h>

#include <optional>

/// Reads times as `strptime` does, but strictly: the C library's and cctz's readers both pass over
/// some of what they cannot use.
namespace reeve {

/// Why no time can be read with this format, if so.
std::optional<fault> check_time_layout(std::string_view format);

/// The format must have passed that check. `zone` counts unless the text has an offset. Of a local
/// time that occurs twice, it gives the first. Faults continue a sentence about the text.
result<instant> read_time_in_layout(std::string_view text, std::string_view format,
                                    const cctz::time_zone& zone);

/// As in the `Date` header of an email or of HTTP.
result<instant> read_rfc2822_time(std::string_view text);

} // namespace reeve
