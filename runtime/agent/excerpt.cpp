#include "runtime/agent/excerpt.hpp"

#include "runtime/base/headers.hpp"
#include "runtime/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <vector>

namespace reeve {
namespace {

constexpr auto unlimited = std::numeric_limits<std::size_t>::max();

/// How much of a value is kept.
struct detail {
  std::size_t characters = unlimited;
  std::size_t items = unlimited;
  std::size_t fields = unlimited;
  std::size_t depth = unlimited;
  bool api_links = true;
};

/// From nearly everything to nearly nothing.
std::vector<detail> levels_of_detail(std::size_t max_bytes) {
  std::vector<detail> levels;
  for (auto size = max_bytes * 7 / 8; size > 400; size = size * 3 / 4)
    levels.push_back({size, size / 16, size / 4, unlimited, size > max_bytes / 4});
  levels.insert(levels.end(), {{400, 10, 100, 6, false},
                               {400, 5, 100, 4, false},
                               {400, 3, 100, 3, false},
                               {400, 3, 100, 2, false},
                               {100, 3, 25, 2, false},
                               {100, 3, 25, 1, false},
                               {30, 1, 5, 1, false}});
  return levels;
}

/// Links for programs to follow are more than half of a GitHub payload, and no use to a model.
bool is_api_link(std::string_view name) {
  return name == "_links" || (name.ends_with("_url") && name != "html_url" && name != "web_url");
}

/// Writes JSON at one level of detail, and gives up as soon as it cannot fit.
class excerpt_writer {
public:
  excerpt_writer(const detail& kept, std::size_t max_bytes) : kept_(kept), max_bytes_(max_bytes) {}

  std::optional<std::string> write(const json::value& value) && {
    add(value, 0);
    if (is_full())
      return std::nullopt;
    return std::move(out_);
  }

private:
  [[nodiscard]] bool is_full() const { return out_.size() > max_bytes_; }

  void add(const json::value& value, std::size_t depth) {
    if (value.is_structured() && depth >= kept_.depth)
      add_text("…");
    else if (value.is_object())
      add_object(value.get_object(), depth + 1);
    else if (value.is_array())
      add_list(value.get_array(), depth + 1);
    else if (is_text(value))
      add_text(value.get_string());
    else
      append_json(out_, value);
  }

  void add_text(std::string_view text) {
    append_quoted(out_, shorten(text, std::min(kept_.characters, max_bytes_)));
  }

  void add_list(const json::array& list, std::size_t depth) {
    out_ += '[';
    for (std::size_t index = 0; index < list.size() && !is_full(); ++index) {
      out_ += index == 0 ? "" : ",";
      if (index == kept_.items) {
        out_ += fmt::format(R"("… {} more items")", list.size() - index);
        break;
      }
      add(list[index], depth);
    }
    out_ += ']';
  }

  void add_object(const json::object& object, std::size_t depth) {
    out_ += '{';
    std::size_t written = 0;
    for (const auto& field : object) {
      if (!kept_.api_links && is_api_link(field.key()))
        continue;
      out_ += written == 0 ? "" : ",";
      if (written++ == kept_.fields || is_full()) {
        out_ += R"("…":"more fields")";
        break;
      }
      add_text(field.key());
      out_ += ':';
      if (looks_secret(field.key()))
        add_text("[redacted]");
      else
        add(field.value(), depth);
    }
    out_ += '}';
  }

  detail kept_;
  std::size_t max_bytes_;
  std::string out_;
};

} // namespace

excerpt make_excerpt(const json::value& value, std::size_t max_bytes) {
  if (auto whole = excerpt_writer{{}, max_bytes}.write(value))
    return {*std::move(whole), false};
  for (const auto& level : levels_of_detail(max_bytes))
    if (auto text = excerpt_writer{level, max_bytes}.write(value))
      return {*std::move(text), true};
  return {R"("…")", true};
}

} // namespace reeve
