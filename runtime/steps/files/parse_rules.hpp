#pragma once

#include "runtime/definition/expressions.hpp"

/// The keys of a `parse` step that say how to read its source.
namespace reeve {

enum class parse_format : std::uint8_t {
  csv,
  xlsx,
  json,
  ndjson,
  xml,
  feed,
  html,
  pdf,
  base64,
  text
};

struct parse_rules {
  parse_format format = parse_format::text;
  std::string encoding; ///< Empty if it is not set.
  std::optional<value_template> sheet;
  json::object order; ///< For `send_document_job`, without the sheet.

  [[nodiscard]] std::string_view format_name() const;
  /// Otherwise its source is text in some charset.
  [[nodiscard]] bool takes_bytes() const {
    return format == parse_format::xlsx || format == parse_format::pdf ||
           format == parse_format::base64;
  }
};

/// Reads `as` and the keys that go with it.
parse_rules read_parse_rules(reading::object_reader& keys, const reading::visibility& sees);
/// For a format's name alone.
parse_rules read_parse_format(const reading::field& name);

/// Gives the character as text.
std::optional<std::string> read_delimiter(const reading::field& delimiter);
/// Refuses a `from` such as `stimulus.file`, which lacks its braces and so is only that text.
void refuse_bare_source(const reading::field& from);

} // namespace reeve
