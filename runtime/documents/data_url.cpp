#include "runtime/documents/data_url.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/base/text.hpp"
#include "runtime/base/work.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <charconv>

namespace reeve::documents {
namespace {

/// As in browsers, a `%` that begins no escape stands for itself.
std::string without_percent_escapes(std::string_view text) {
  std::string bytes;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto* digits = text.data() + at + 1;
    unsigned char byte = 0;
    const bool is_escape = text[at] == '%' && at + 2 < text.size() &&
                           std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    bytes += is_escape ? static_cast<char>(byte) : text[at];
    at += is_escape ? 2 : 0;
  }
  return bytes;
}

} // namespace

result<labelled_bytes> decode_base64_or_data_url(std::string_view text) {
  static const RE2 head{R"((?i)\s*data:([\w.+-]+/[\w.+-]+)?((?:;[ -+\--~]*?)?)(;base64)?,)"};
  spend_work(8 * text.size());
  expect_memory(3 * text.size());
  labelled_bytes decoded;
  re2::StringPiece rest{text.data(), text.size()};
  std::string parameters;
  std::string marker;
  const bool is_url = RE2::Consume(&rest, head, &decoded.content_type, &parameters, &marker);
  if (equals_ignoring_case(parameters, ";base64"))
    std::swap(parameters, marker);
  if (!decoded.content_type.empty())
    decoded.content_type += parameters;
  decoded.bytes = is_url ? without_percent_escapes({rest.data(), rest.size()}) : std::string{text};
  if (is_url && marker.empty())
    return decoded;
  auto& digits = decoded.bytes;
  // A space may be a `+` that a form has mangled, so only line breaks are passed over.
  std::erase_if(digits, [](char digit) { return digit == '\r' || digit == '\n'; });
  std::ranges::replace(digits, '-', '+');
  std::ranges::replace(digits, '_', '/');
  auto bytes = from_base64(digits);
  if (!bytes)
    return fault{"`from` is neither base64 nor a data URL"};
  decoded.bytes = *std::move(bytes);
  return decoded;
}

} // namespace reeve::documents
