#pragma once

#include "runtime/base/result.hpp"

#include <string>
#include <string_view>

namespace reeve::documents {

struct labelled_bytes {
  std::string bytes;
  std::string content_type; ///< Empty unless a data URL names it.
};

/// Takes base64 in either alphabet, on any number of lines. A fault quotes nothing of the text.
result<labelled_bytes> decode_base64_or_data_url(std::string_view text);

} // namespace reeve::documents
