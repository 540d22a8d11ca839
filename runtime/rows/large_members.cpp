#include "runtime/rows/large_members.hpp"

#include <algorithm>

namespace reeve {
namespace {

constexpr std::size_t deepest = 1000;
constexpr std::size_t kept_head = 2;

/// Just past the quote that closes the string at `open`, or the end of the text.
std::size_t end_of_string(std::string_view text, std::size_t open) {
  for (auto at = text.find('"', open + 1); at != std::string_view::npos;
       at = text.find('"', at + 1))
    if ((at - text.find_last_not_of('\\', at - 1)) % 2 == 1)
      return at + 1;
  return text.size();
}

/// `found` holds the choices so far, and those within `value` are its last. They give way to the
/// value itself if they leave too much of it outside.
void choose(std::vector<std::string_view>& found, std::string_view value, std::size_t least) {
  if (value.size() < least)
    return;
  auto left = value.size();
  auto first = found.size();
  for (; first > 0 && found[first - 1].data() >= value.data(); --first)
    left -= found[first - 1].size();
  if (left < least)
    return;
  found.resize(first);
  found.push_back(value);
}

} // namespace

std::vector<std::string_view> large_members(std::string_view text, std::size_t least) {
  if (text.size() < least || text.size() <= kept_head)
    return {};
  if (std::string_view{"{[\""}.find(text.front()) == std::string_view::npos)
    return {text.substr(kept_head)};
  std::vector<std::string_view> found;
  std::vector<std::size_t> open;
  for (std::size_t at = 0; at < text.size() && open.size() <= deepest;) {
    const char next = text[at];
    const auto end = next == '"' ? end_of_string(text, at) : at + 1;
    if (next == '"') {
      choose(found, text.substr(at, end - at), least);
    } else if (next == '{' || next == '[') {
      open.push_back(at);
    } else if ((next == '}' || next == ']') && !open.empty()) {
      choose(found, text.substr(open.back(), end - open.back()), least);
      open.pop_back();
    }
    at = end;
  }
  // The text may only have begun like JSON.
  choose(found, text, least);
  return found;
}

} // namespace reeve
