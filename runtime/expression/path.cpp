#include "runtime/expression/path.hpp"

#include "runtime/base/text.hpp"
#include "runtime/base/work.hpp"
#include "runtime/expression/path_steps.hpp"
#include "runtime/expression/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <span>

namespace reeve {
namespace {

const json::value* element_at(const json::array& list, std::int64_t position) {
  const auto size = static_cast<std::int64_t>(list.size());
  if (position < -size || position >= size)
    return nullptr;
  return &list[static_cast<std::size_t>(position < 0 ? position + size : position)];
}

/// Calls `visit` on each value reached until it returns false, and says whether it never did.
template <class Visit>
bool walk(const json::value* value, segment_span ahead, const Visit& visit) {
  for (; value != nullptr && !ahead.empty(); ahead = ahead.subspan(1)) {
    if (std::holds_alternative<every_element>(ahead.front()) && value->is_array())
      return std::ranges::all_of(value->get_array(), [&](const json::value& element) {
        return walk(&element, ahead.subspan(1), visit);
      });
    value = child_of(*value, ahead.front());
  }
  constexpr std::uint64_t work_for_value = 8;
  spend_work(work_for_value);
  return value == nullptr || visit(value);
}

template <class Visit>
void walk(const path& wanted, const scope& data, const Visit& visit) {
  const auto start = data.anchor_of(wanted);
  const segment_span segments{wanted.segments};
  walk(start.value, segments.subspan(std::min(start.consumed, segments.size())), visit);
}

/// The last value that a failed lookup reached, and how many segments were left.
struct dead_end {
  const json::value* value = nullptr;
  std::size_t left = 0;
};

// NOLINTNEXTLINE(misc-no-recursion): once for each `[*]`.
std::optional<dead_end> first_dead_end(const json::value* value, segment_span ahead) {
  for (; !ahead.empty(); ahead = ahead.subspan(1)) {
    if (std::holds_alternative<every_element>(ahead.front()) && value->is_array()) {
      for (const auto& element : value->get_array())
        if (const auto end = first_dead_end(&element, ahead.subspan(1)))
          return end;
      break;
    }
    const auto* child = child_of(*value, ahead.front());
    if (child == nullptr)
      return dead_end{value, ahead.size()};
    value = child;
  }
  return std::nullopt;
}

std::optional<dead_end> first_dead_end(const path& wanted, const scope& data) {
  const auto start = data.anchor_of(wanted);
  if (start.value == nullptr)
    return dead_end{};
  const segment_span segments{wanted.segments};
  return first_dead_end(start.value, segments.subspan(std::min(start.consumed, segments.size())));
}

/// As JSON would, but for `\b` and `\f`, which our reader leaves as they are for patterns' sake.
void append_key(std::string& text, std::string_view name) {
  std::string quoted;
  append_quoted(quoted, name);
  for (std::size_t at = 0; at < quoted.size(); ++at) {
    text += quoted[at];
    if (quoted[at] != '\\')
      continue;
    const char escape = quoted[++at];
    text += escape == 'b' ? "u0008" : escape == 'f' ? "u000c" : std::string{escape};
  }
}

std::string spell(segment_span segments) {
  std::string text;
  const overloaded append{[&text](const std::string& name) {
                            if (!name.empty() && name_length(name) == name.size()) {
                              text.append(text.empty() ? "" : ".").append(name);
                              return;
                            }
                            text += '[';
                            append_key(text, name);
                            text += ']';
                          },
                          [&text](std::int64_t position) { text += fmt::format("[{}]", position); },
                          [&text](every_element) { text += "[*]"; }};
  for (const auto& segment : segments)
    std::visit(append, segment);
  return text;
}

std::string suggest_key(const json::object& object, std::string_view name) {
  constexpr std::size_t most_keys_compared = 500;
  std::vector<std::string_view> keys;
  for (const auto& field : std::span{object.begin(), std::min(object.size(), most_keys_compared)})
    keys.emplace_back(field.key());
  const auto close = closest_word(name, keys);
  return close ? fmt::format("; did you mean `{}`?", *close) : "";
}

} // namespace

const json::value* child_of(const json::value& parent, const path::segment& segment) {
  constexpr std::uint64_t work_for_lookup = 20;
  spend_work(work_for_lookup);
  const auto* name = std::get_if<std::string>(&segment);
  const auto* list = parent.if_array();
  if (list == nullptr)
    return name != nullptr ? member(parent, *name) : nullptr;
  if (const auto* position = std::get_if<std::int64_t>(&segment))
    return element_at(*list, *position);
  if (name == nullptr)
    return nullptr;
  std::int64_t position = 0;
  const auto* end = name->data() + name->size();
  const auto read = std::from_chars(name->data(), end, position);
  return read.ec == std::errc{} && read.ptr == end ? element_at(*list, position) : nullptr;
}

std::vector<const json::value*> find_below(const json::value& top, segment_span ahead) {
  std::vector<const json::value*> found;
  walk(&top, ahead, [&found](const json::value* value) {
    found.push_back(value);
    return true;
  });
  return found;
}

json::array lengths_at(const path& wanted, const scope& data) {
  json::array lengths;
  const auto size = wanted.segments.size();
  if (size == 0 || wanted.name_at(size - 1) != "length")
    return lengths;
  const auto [top, consumed] = data.anchor_of(wanted);
  if (top == nullptr || consumed >= size)
    return lengths;
  for (const auto* value :
       find_below(*top, segment_span{wanted.segments}.first(size - 1).subspan(consumed))) {
    if (value->is_array())
      lengths.emplace_back(static_cast<std::int64_t>(value->get_array().size()));
    else if (is_text(*value))
      lengths.emplace_back(static_cast<std::int64_t>(count_characters(value->get_string())));
  }
  return lengths;
}

bool has_gap(const path& wanted, const scope& data) {
  return first_dead_end(wanted, data).has_value();
}

result<path> path::parse(std::string_view text) {
  expression_reader reader{text};
  if (reader.take("{{"))
    return fault{"write the path without `{{ }}` round it"};
  auto found = reader.read_path();
  if (!reader.rest().empty())
    reader.fail(fmt::format("unexpected {} in the path; write an odd key as [\"odd key\"]",
                            reader.describe_next()));
  if (const auto& failure = reader.failure())
    return *failure;
  return found;
}

std::string_view path::name_at(std::size_t position) const {
  const auto* name =
      position < segments.size() ? std::get_if<std::string>(&segments[position]) : nullptr;
  return name != nullptr ? std::string_view{*name} : std::string_view{};
}

std::string path::to_string() const {
  if (name_at(0) == script_root && segments.size() == 3)
    return "{{= … }}";
  return spell(segments);
}

std::vector<const json::value*> find_all(const path& wanted, const scope& data) {
  std::vector<const json::value*> found;
  walk(wanted, data, [&found](const json::value* value) {
    found.push_back(value);
    return true;
  });
  return found;
}

const json::value* find_first(const path& wanted, const scope& data) {
  const json::value* found = nullptr;
  walk(wanted, data, [&found](const json::value* value) {
    found = value;
    return false;
  });
  return found;
}

std::optional<found_value> look_up(const path& wanted, const scope& data) {
  const auto star = std::ranges::find(wanted.segments, path::segment{every_element{}});
  if (star == wanted.segments.end()) {
    const auto* value = find_first(wanted, data);
    return value != nullptr ? std::optional{found_value{value}} : std::nullopt;
  }
  const auto* list = find_first(path{{wanted.segments.begin(), star}}, data);
  if (list == nullptr || !list->is_array())
    return std::nullopt;
  json::array reached;
  walk(list, segment_span{star, wanted.segments.end()}, [&reached](const json::value* value) {
    reached.push_back(copy_of(*value));
    return true;
  });
  // A field that no element has is more likely misspelt than meant.
  if (reached.empty() && has_gap(wanted, data))
    return std::nullopt;
  return found_value{json::value(std::move(reached))};
}

std::string describe_missing(const path& wanted, const scope& data) {
  auto message = fmt::format("`{}` is missing", wanted.to_string());
  const auto [value, left] = first_dead_end(wanted, data).value_or(dead_end{});
  if (value == nullptr)
    return message;
  const segment_span segments{wanted.segments};
  const auto reached = segments.size() - left;
  const auto name = wanted.name_at(reached);
  if (value->is_object() && !name.empty())
    return message + suggest_key(value->get_object(), name);
  const auto parent = reached == 0 ? "the data" : "`" + spell(segments.first(reached)) + "`";
  if (const auto* list = value->if_array())
    return fmt::format("{}, since {} is a list of {}", message, parent, list->size());
  return fmt::format("{}, since {} is {}", message, parent, describe_type(*value));
}

} // namespace reeve
