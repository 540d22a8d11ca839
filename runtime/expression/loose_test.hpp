#pragma once

#include "runtime/expression/verdict.hpp"

/// One test of one value, read as a service may read it.
namespace reeve {

/// As `passes`, but a number or truth value and any text that spells it are the same, as they are
/// in a path, a query or a form.
truth passes_loosely(const filter::node& test, const json::value& value);
/// As `passes_loosely`, but text may also be trimmed and in another letter case, and it is enough
/// that an element of a list passes, or an address in a text of addresses.
truth passes_folded(const filter::node& test, const json::value& value);

/// What text such as `12.500` stands for where a point sets off thousands.
std::optional<json::value> as_thousands(const json::value& value);

/// The mail addresses in a text such as `Ann <a@x.example>, b@y.example`; none in any other text.
std::vector<std::string> addresses_in(std::string_view text);

} // namespace reeve
