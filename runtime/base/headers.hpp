#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace reeve {

/// HTTP headers in the order they came. Received names are in lower case.
using header_list = std::vector<std::pair<std::string, std::string>>;

/// The first header of that name, in any letter case.
std::optional<std::string_view> find_header(const header_list& headers, std::string_view name);

/// Whether a header or field of this name is likely to hold a credential, cookie or signature.
bool looks_secret(std::string_view name);

} // namespace reeve
