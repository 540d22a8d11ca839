#pragma once

#include "runtime/base/json.hpp"

#include <string>
#include <vector>

namespace reeve {

/// For a file where only its description would be sent.
fault file_in_text(std::string_view key);

// Each takes an object of fields, leaves nulls out, and fails past `limits::body_bytes`.

/// A list repeats its key, and an object nests as `a[b]`.
result<std::string> encode_query(const json::value& fields);

/// Lists and objects nest as `a[b][0]`.
result<std::string> encode_form(const json::value& fields);

struct multipart_body {
  std::string boundary;
  std::string bytes; ///< Without the files.
  /// Each with the offset in `bytes` at which it belongs. They point into the fields.
  std::vector<std::pair<std::size_t, const json::value*>> files;
};

/// A list repeats its name, a file or `{filename, content, content_type}` is a file part, and any
/// other object is JSON text. The boundary is a digest of the parts, so no part can contain it.
result<multipart_body> encode_multipart(const json::value& fields);

} // namespace reeve
