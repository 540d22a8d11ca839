#pragma once

#include "actors/scripts/realm.hpp"

namespace reeve::scripts {

/// Parses JSON as `JSON.parse` does, except that a number that no double holds becomes a `BigInt`
/// or a `Decimal`. It runs nothing that a script wrote.
js_value read_input(const realm& home, std::string_view json);

/// How many digits a number in JSON's grammar has, without the zeros at either end.
std::size_t count_significant_digits(std::string_view number);

} // namespace reeve::scripts
