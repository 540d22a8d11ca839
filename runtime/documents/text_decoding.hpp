#pragma once

#include "runtime/base/result.hpp"

#include <string>
#include <string_view>

namespace reeve::documents {

/// A file's text in UTF-8, without a byte-order mark. Its charset is what the first of these says:
/// that mark, `encoding`, the content type, and an XML declaration or a page's `<meta>`. A fault
/// names `encoding`, and quotes nothing of the text.
result<std::string> decode_text(std::string_view bytes, std::string_view content_type,
                                std::string_view encoding, bool is_html);

} // namespace reeve::documents
