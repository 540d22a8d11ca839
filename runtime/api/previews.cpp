#include "runtime/api/previews.hpp"

#include "runtime/base/object_writer.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

constexpr std::size_t least_for_single_value = std::size_t{64} * 1024;

/// The bytes of the character or escape that begins the text.
std::size_t letter_length(std::string_view text) {
  constexpr std::size_t unicode_escape = 6;
  if (text.front() == '\\')
    return text.starts_with("\\u") ? unicode_escape : 2;
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0xC0)
    return 1;
  return lead < 0xE0 ? 2 : (lead < 0xF0 ? 3 : 4);
}

/// The place of the quote that closes the string, or else the end of its last whole letter.
std::size_t end_of_letters(std::string_view text, std::size_t first) {
  auto at = first;
  while (at < text.size() && text[at] != '"' && at + letter_length(text.substr(at)) <= text.size())
    at += letter_length(text.substr(at));
  return at;
}

} // namespace

preview_size preview_size::for_single_value() const {
  return {std::max(bytes, least_for_single_value)};
}

std::string close_json(std::string_view start) {
  std::string closers;
  std::size_t whole = 0; // Up to here, only the first `depth` closers are missing.
  std::size_t depth = 0;
  bool is_at_key = false;
  std::string_view ending;
  const auto keep_up_to = [&](std::size_t end) {
    whole = end;
    depth = closers.size();
  };
  for (std::size_t at = 0; at < start.size(); ++at) {
    const char next = start[at];
    if (next == '"') {
      at = end_of_letters(start, at + 1);
      const bool is_closed = start.substr(at).starts_with('"');
      if (!is_at_key) {
        keep_up_to(is_closed ? at + 1 : at);
        ending = is_closed ? "" : "…\"";
      }
      if (!is_closed)
        break;
    } else if (next == '{' || next == '[') {
      closers += next == '{' ? '}' : ']';
      is_at_key = next == '{';
      // An inner list or object that shows nothing of its members would look empty.
      if (closers.size() == 1)
        keep_up_to(at + 1);
    } else if ((next == '}' || next == ']') && !closers.empty()) {
      closers.pop_back();
      keep_up_to(at + 1);
    } else if (next == ',') {
      is_at_key = closers.ends_with('}');
      keep_up_to(at);
    } else if (next == ':') {
      is_at_key = false;
    }
  }
  if (whole == 0)
    return "null";
  closers.resize(depth);
  return std::string{start.substr(0, whole)}.append(ending).append(closers.rbegin(),
                                                                   closers.rend());
}

bool add_value(streamed_text& out, row_source& rows, const large_text& value, preview_size most) {
  if (value.empty())
    out.add("null");
  if (value.size() <= most.bytes) {
    out.add_stored(value);
    return false;
  }
  std::string start;
  read_part(rows, value, 0, most.bytes, start);
  out.add(close_json(start));
  return true;
}

void add_cut_mark(streamed_text& out, std::string_view name, std::size_t size,
                  std::string_view url) {
  out.add(fmt::format(R"(,"{}_cut":{})", name,
                      object_writer{}.number("size", size).text("url", url).finish()));
}

} // namespace reeve
