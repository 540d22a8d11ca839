#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace reeve {

using form_pairs = std::vector<std::pair<std::string, std::string>>;

/// A `%` that begins no escape stays as it is, as in browsers. The bytes need not be UTF-8.
std::string percent_decode(std::string_view text, bool plus_is_space);

/// The decoded pairs of a form or a query, in order; none if there are more than `max_pairs`.
std::optional<form_pairs> split_form(std::string_view text, std::size_t max_pairs);

} // namespace reeve
