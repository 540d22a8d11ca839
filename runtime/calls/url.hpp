#pragma once

#include "runtime/base/result.hpp"

#include <string>
#include <string_view>

namespace reeve {

/// An absolute `http` or `https` URL as it is sent: trimmed, without its fragment, and with
/// whatever a URL cannot hold, such as spaces and non-ASCII text, percent-encoded.
result<std::string> clean_url(std::string_view text);

/// Where `reference`, which may be relative, leads from the clean URL `base`; cleaned likewise.
result<std::string> resolve_url(std::string_view base, std::string_view reference);

/// `scheme://host:port` of a clean URL, in lower case and with the port spelled out.
std::string origin_of(std::string_view url);

/// The clean URL `url` with the query parameter `name` set to `value`, in place of earlier ones.
std::string with_parameter(std::string_view url, std::string_view name, std::string_view value);

} // namespace reeve
