#pragma once

#include "runtime/base/json.hpp"

#include <cstdint>
#include <string_view>

/// What the targets share: taking an input apart, and the properties that hold for every parser.
namespace reeve::fuzz {

std::string_view as_text(const std::uint8_t* data, std::size_t size);
/// Removes the first line, and returns it without its end.
std::string_view take_line(std::string_view& input);
/// The number that `text` begins with, or else `fallback`.
std::int64_t number_or(std::string_view text, std::int64_t fallback);
/// `text` as JSON, or else a payload with a value of every type.
json::value json_or_sample(std::string_view text);

/// Throws, which ends libFuzzer and fails a Catch2 test.
void require(bool holds, const char* property);
/// Words for the user are never empty, and always UTF-8.
void require_readable(std::string_view message);
/// A value is stored as JSON, and must come back the same.
void require_storable(const json::value& value);

} // namespace reeve::fuzz
