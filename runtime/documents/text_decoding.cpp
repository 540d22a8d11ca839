#include "runtime/documents/text_decoding.hpp"

#include "runtime/base/text.hpp"
#include "runtime/formats/declared_charset.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

namespace reeve::documents {
namespace {

std::string charset_of_page(std::string_view bytes) {
  static const RE2 meta{R"((?i)<meta\s[^>]*charset\s*=\s*["']?([\w.-]+))", RE2::Latin1};
  const auto head = bytes.substr(0, 4096);
  std::string name;
  RE2::PartialMatch({head.data(), head.size()}, meta, &name);
  // A tag that can be read as ASCII is not in UTF-16, whatever it says.
  return to_lower(name).starts_with("utf-") ? "" : name;
}

} // namespace

result<std::string> decode_text(std::string_view bytes, std::string_view content_type,
                                std::string_view encoding, bool is_html) {
  auto type = media_type::parse(content_type);
  if (!encoding.empty())
    type.parameters = {{"charset", std::string{encoding}}};
  std::string charset{declared_charset(bytes, type)};
  if (is_html && charset.empty() && !bytes.starts_with(byte_order_mark))
    charset = charset_of_page(bytes);
  // HTML defines the one name as the other.
  if (is_html && equals_ignoring_case(charset, "iso-8859-1"))
    charset = "windows-1252";
  auto text = to_utf8(bytes, charset);
  // UTF-16 without its mark often passes for UTF-8 with a zero after each letter.
  if (!text || !is_valid_utf8(*text) || text->find('\0') != std::string::npos)
    return fault{
        fmt::format("it is not text in {}; set `encoding` to the one that it was saved in, such as "
                    "`windows-1252` or `utf-16le`",
                    charset.empty() ? "UTF-8" : shorten(to_valid_utf8(charset), 40))};
  if (text->starts_with(byte_order_mark))
    text->erase(0, byte_order_mark.size());
  return text;
}

} // namespace reeve::documents
