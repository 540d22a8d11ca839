#include "net/models/think_filter.hpp"

#include "runtime/base/text.hpp"

#include <algorithm>
#include <utility>

namespace reeve::models {
namespace {

constexpr std::string_view opening = "<think>";
constexpr std::string_view closing = "</think>";
constexpr std::size_t max_leading_space = 256;

std::string_view skip_space(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

} // namespace

std::string think_filter::feed(std::string_view piece) {
  switch (place_) {
  case place::start: {
    const auto rest = skip_space(held_.append(piece));
    if (!rest.starts_with(opening))
      return opening.starts_with(rest) && held_.size() < max_leading_space ? "" : flush();
    const std::string inside{rest.substr(opening.size())};
    held_.clear();
    place_ = place::inside;
    return feed(inside);
  }
  case place::inside: {
    const auto searched = held_.size() - std::min(held_.size(), closing.size());
    const auto end = held_.append(piece).find(closing, searched);
    if (end == std::string::npos)
      return "";
    const auto after = held_.substr(end + closing.size());
    held_.resize(end);
    place_ = place::after;
    return feed(after);
  }
  case place::after:
    piece = skip_space(piece);
    if (!piece.empty())
      place_ = place::answer;
    break;
  case place::answer:
    break;
  }
  return std::string{piece};
}

std::string think_filter::flush() {
  if (place_ != place::start)
    return "";
  place_ = place::answer;
  return std::exchange(held_, {});
}

std::string_view think_filter::thought() const {
  return trim(held_);
}

} // namespace reeve::models
