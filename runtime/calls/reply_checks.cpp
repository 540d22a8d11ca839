#include "runtime/calls/reply_checks.hpp"

#include "runtime/base/text.hpp"
#include "runtime/formats/declared_charset.hpp"
#include "runtime/formats/file_names.hpp"
#include "runtime/formats/json_stream.hpp"
#include "runtime/formats/url.hpp"

#include <algorithm>

namespace reeve {
namespace {

media_type type_of(const http_response& response) {
  return media_type::parse(find_header(response.headers, "content-type").value_or(""));
}

/// Whether the text looks meant as JSON, which a plain `OK` does not. A server's warning may come
/// before the JSON.
bool attempts_json(std::string_view text) {
  text = trim(without_byte_order_mark(text));
  return text.starts_with('{') || text.starts_with('[') ||
         text.find("{\"") != std::string_view::npos;
}

} // namespace

bool is_cut_short(const http_response& response) {
  if (find_header(response.headers, "content-length") &&
      !find_header(response.headers, "transfer-encoding"))
    return false;
  const auto type = type_of(response);
  if (response.status / 100 != 2 || response.status == 206 || !is_utf8_charset(type.charset()))
    return false;
  const auto body = trim(response.body);
  if (type.is_json_lines())
    return is_unfinished_json(body.substr(body.rfind('\n') + 1));
  return type.is_json() && is_unfinished_json(body);
}

bool has_broken_json(const http_response& response) {
  const auto type = type_of(response);
  // 206 is the range of bytes that was asked for.
  if (response.status / 100 != 2 || response.status == 206 ||
      (!type.is_json() && !type.is_json_lines()))
    return false;
  const auto converted = to_utf8(response.body, declared_charset(response.body, type));
  const auto text = to_valid_utf8(converted ? *converted : response.body);
  return attempts_json(text) && (type.is_json() ? !parse_json(text) : !parse_json_lines(text));
}

bool has_unreadable_bytes(const http_response& response) {
  const auto charset = declared_charset(response.body, type_of(response));
  // Services label ASCII with charsets that nobody knows, such as `binary`.
  const auto is_ascii = [](unsigned char byte) { return byte > 0 && byte < 0x80; };
  return is_utf8_charset(charset)
             ? !is_valid_utf8(response.body)
             : !to_utf8(response.body, charset) && !std::ranges::all_of(response.body, is_ascii);
}

bool is_labelled_binary(const http_response& response) {
  return type_of(response).is_binary();
}

std::string filename_of(const http_response& response) {
  const auto disposition =
      media_type::parse(find_header(response.headers, "content-disposition").value_or(""));
  const auto given = filename_in(disposition);
  const auto path = given.value_or(percent_decode(path_of(response.url)));
  const auto name = path.substr(path.find_last_of("/\\") + 1);
  // Without an extension, the end of a URL is more likely an id or a verb.
  return given || name.find('.') != std::string::npos ? name : "";
}

} // namespace reeve
