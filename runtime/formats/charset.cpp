#include "runtime/formats/charset.hpp"

#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>

namespace reeve {
namespace {

constexpr std::size_t max_parameters = 32;

/// Removes and returns the text before the first of `stops`.
std::string_view take_until(std::string_view& rest, std::string_view stops) {
  const auto taken = rest.substr(0, rest.find_first_of(stops));
  rest.remove_prefix(taken.size());
  return taken;
}

std::string take_value(std::string_view& rest) {
  rest = trim(rest);
  if (!rest.starts_with('"'))
    return std::string{trim(take_until(rest, ";"))};
  std::string value;
  std::size_t at = 1;
  for (; at < rest.size() && rest[at] != '"'; ++at) {
    // Browsers leave the backslashes of a file name bare, so only two escapes count.
    if (rest.substr(at, 2) == "\\\"" || rest.substr(at, 2) == "\\\\")
      ++at;
    value += rest[at];
  }
  rest.remove_prefix(at);
  take_until(rest, ";");
  return value;
}

} // namespace

media_type media_type::parse(std::string_view header) {
  media_type type{to_lower(trim(take_until(header, ";"))), {}};
  while (!header.empty() && type.parameters.size() < max_parameters) {
    header.remove_prefix(1);
    const auto name = trim(take_until(header, "=;"));
    if (!header.starts_with('='))
      continue;
    header.remove_prefix(1);
    type.parameters.emplace_back(to_lower(name), take_value(header));
  }
  return type;
}

std::string_view media_type::charset() const {
  return find_header(parameters, "charset").value_or("");
}

bool media_type::is_json() const {
  return name == "application/json" || name == "text/json" || name.ends_with("+json");
}

bool media_type::is_json_lines() const {
  return name.ends_with("ndjson") || name.ends_with("jsonl") || name.ends_with("jsonlines") ||
         name.ends_with("json-lines");
}

bool media_type::is_binary() const {
  constexpr auto starts = std::to_array<std::string_view>(
      {"image/", "audio/", "video/", "font/", "application/pdf", "application/zip",
       "application/x-zip", "application/gzip", "application/x-gzip", "application/x-tar",
       "application/x-7z", "application/x-bzip", "application/x-xz", "application/zstd",
       "application/msword", "application/vnd.openxmlformats-",
       "application/vnd.oasis.opendocument"});
  return !name.ends_with("+xml") && !name.ends_with("mpegurl") &&
         std::ranges::any_of(starts, [this](auto start) { return name.starts_with(start); });
}

bool media_type::may_be_binary() const {
  return is_binary() || name.ends_with("/octet-stream");
}

bool is_utf8_charset(std::string_view charset) {
  return charset.empty() || equals_ignoring_case(charset, "utf-8") ||
         equals_ignoring_case(charset, "utf8");
}

result<std::string> to_utf8(std::string_view bytes, std::string_view charset) {
  if (is_utf8_charset(charset))
    return std::string{bytes};
  const auto shown = shorten(to_valid_utf8(charset), 40);
  iconv_t converter = iconv_open("UTF-8", std::string{charset}.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    return fault{fmt::format("the charset \"{}\" is unknown; send UTF-8", shown)};

  // A byte takes at most three in UTF-8, except in TSCII, where it can be four letters. That much
  // room is given only within the limit on a body.
  std::string text(std::max(bytes.size() * 3, std::min(bytes.size() * 12, limits::body_bytes)),
                   '\0');
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  constexpr auto failed = static_cast<std::size_t>(-1);
  // Some charsets hold the last letter back until the second call, in case an accent follows.
  const bool overflowed = (iconv(converter, &in, &in_left, &out, &out_left) == failed ||
                           iconv(converter, nullptr, nullptr, &out, &out_left) == failed) &&
                          errno == E2BIG;
  iconv_close(converter);
  if (overflowed)
    return fault{fmt::format("it is larger than {} MB once converted from \"{}\"",
                             limits::body_bytes / limits::megabyte, shown)};
  if (in_left != 0)
    return fault{fmt::format("byte {} is not in the declared charset \"{}\"; correct the charset",
                             bytes.size() - in_left + 1, shown)};
  text.resize(text.size() - out_left);
  return text;
}

result<std::string> from_saved_text(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
    return to_utf8(bytes, "UTF-16");
  return std::string{without_byte_order_mark(bytes)};
}

} // namespace reeve
