#pragma once

#include "runtime/base/json.hpp"

#include "runtime/base/response_code.hpp"
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

namespace reeve {

/// A body as its sender sent it. This is what is signed, and what is stored.
struct raw_body {
  std::string content_type;
  std::string content_encoding;
  std::string bytes;
  /// JSON lines and `name[]` give a list even of one, and bytes are never repaired into text. False
  /// in a body that 0.1.0 stored, whose run may have read it already.
  bool always_lists = false;

  static auto fields(auto& self) {
    return std::tie(self.content_type, self.content_encoding, self.bytes, self.always_lists);
  }
};

struct body_fault {
  response_code code = response_code::malformed;
  std::string message;
};

/// Takes the files that a body holds, one after the other.
class file_sink {
public:
  virtual ~file_sink() = default;
  virtual void append(std::string_view bytes) = 0;
  /// Ends a file, and gives its value. Either argument may be empty.
  virtual json::value finish(std::string_view filename, std::string_view content_type) = 0;
};

/// Undoes the content encoding, in bounded memory: past `limits::body_bytes` it stops with
/// `too_large`.
result<std::string, body_fault> inflate_body(const raw_body& body);

/// Reads a body as a value: JSON whatever its label, JSON lines, a form, multipart fields, or
/// `{text}`. An empty body is `{}`. What is not text goes to `files`, and without them is refused.
/// Stored bodies are read by this too, so what it once accepted must keep its meaning.
result<json::value, body_fault> decode_body(const raw_body& body, file_sink* files = nullptr);

/// Whether `inflate_body` would do more than copy the bytes.
bool is_encoded(const raw_body& body);
/// `decode_body` for bytes that are in no content encoding.
result<json::value, body_fault> decode_inflated(std::string_view content_type,
                                                std::string_view bytes, bool always_lists = true,
                                                file_sink* files = nullptr);

// For the readers of each kind of body.

bool opens_like_json(std::string_view text);
/// Tells JSON that was refused for its depth from text that is no JSON.
std::optional<body_fault> refuse_deep_json(std::string_view text);
/// If it `repairs`, bytes that are not UTF-8 become U+FFFD.
result<std::string, body_fault> read_text(std::string_view bytes, std::string_view charset,
                                          bool repairs);

} // namespace reeve
