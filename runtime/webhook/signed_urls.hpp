#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace reeve {

/// The texts that a sender with `signs: "{url}{fields}"` may have signed for this request. A body
/// that is no form is covered by its hash, which the URL must give as `bodySHA256`; otherwise
/// there are none.
std::vector<std::string> signed_url_texts(std::string_view url, std::string_view content_type,
                                          std::string_view body);

} // namespace reeve
