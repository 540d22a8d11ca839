#pragma once

#include "runtime/base/headers.hpp"
#include "runtime/base/result.hpp"

#include <string>
#include <string_view>

namespace reeve {

/// A `Content-Type`, or a header of the same shape such as `Content-Disposition`.
struct media_type {
  std::string name;       ///< In lower case, such as `application/json`; empty if there is none.
  header_list parameters; ///< Names in lower case; values without their quotes.

  /// Never fails: what is not a parameter is left out.
  static media_type parse(std::string_view header);

  /// Empty if it is absent.
  [[nodiscard]] std::string_view charset() const;
  /// `application/json`, `text/json`, or any type that ends in `+json`.
  [[nodiscard]] bool is_json() const;
  /// One of the names of JSON with a value on each line, such as `application/x-ndjson`.
  [[nodiscard]] bool is_json_lines() const;
  /// A type whose bytes are no text even where they could be read as such, as a PDF's can.
  [[nodiscard]] bool is_binary() const;
  /// That, or a label that only says "bytes", which text may have too.
  [[nodiscard]] bool may_be_binary() const;
};

/// Whether text in this declared charset needs no conversion: it is UTF-8, or none was declared.
bool is_utf8_charset(std::string_view charset);

/// Converts text from its declared charset. Fails if the charset is unknown or the bytes are not in
/// it. If `is_utf8_charset`, the bytes come back as they are, unchecked.
result<std::string> to_utf8(std::string_view bytes, std::string_view charset);

/// Decodes a file that an editor or a shell saved: removes the byte-order mark, and converts the
/// text if the mark says UTF-16.
result<std::string> from_saved_text(std::string_view bytes);

} // namespace reeve
