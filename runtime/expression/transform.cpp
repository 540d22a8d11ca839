#include "runtime/expression/transform.hpp"

#include "runtime/base/file_value.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/number.hpp"
#include "runtime/base/text.hpp"
#include "runtime/base/work.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace reeve {
namespace {

using outcome = result<json::value>;

constexpr std::uint64_t work_for_element = 100;

fault needs(std::string_view what, const json::value& found) {
  return {fmt::format("needs {}, but got {}", what, describe_type(found))};
}

outcome sum(const json::value& input) {
  if (!input.is_array())
    return needs("a list of numbers", input);
  json::array list;
  for (const auto& item : input.get_array()) {
    spend_work(work_for_element);
    // Many services send amounts as text, so as to keep their digits.
    auto number = is_text(item) ? plain_decimal(item.get_string()) : std::optional{item};
    if (!number || !is_number(*number))
      return fault{
          fmt::format("needs a list of numbers, or of text such as \"19.90\", but item {} is {}",
                      list.size(), describe_type(item))};
    list.push_back(*std::move(number));
  }
  if (auto total = add_numbers(list))
    return *std::move(total);
  return fault{"meets a number that is too large or too small to add"};
}

outcome exact_number(const json::value& input) {
  if (is_number(input))
    return input;
  if (!is_text(input))
    return needs("a number, or text such as \"19.90\"", input);
  const auto text = trim(input.get_string());
  spend_work(text.size());
  if (auto number = plain_decimal(text))
    return *std::move(number);
  if (text.empty())
    return fault{"needs text such as \"19.90\", but the text is empty"};
  if (text.find(',') != std::string_view::npos)
    return fault{fmt::format("cannot read `{}`: a comma may mark either thousands or decimals",
                             shorten(text, 40))};
  return fault{fmt::format("cannot read `{}`: it takes only digits, with a sign and a point, as in "
                           "-19.90",
                           shorten(text, 40))};
}

outcome length(const json::value& input) {
  const auto count = [](std::size_t size) { return static_cast<std::int64_t>(size); };
  if (is_text(input))
    return count(count_characters(input.get_string()));
  if (input.is_array())
    return count(input.get_array().size());
  if (input.is_object())
    return count(input.get_object().size());
  return needs("text, a list or an object", input);
}

outcome as_json(const json::value& input) {
  return json::string{to_json(input)};
}

/// Null stays null, so that a URL can refuse it.
outcome as_path(const json::value& input) {
  return input.is_null() ? input : json::value(to_display(input));
}

outcome unchanged(const json::value& input) {
  return copy_of(input);
}

template <outcome (*Apply)(const json::value&)>
transform::function without_arguments(expression_reader& /*reader*/) {
  return Apply;
}

transform::function read_default(expression_reader& reader) {
  return [fallback = reader.read_literal()](const json::value&) -> outcome { return fallback; };
}

transform::function read_join(expression_reader& reader) {
  return [separator = reader.read_string()](const json::value& input) -> outcome {
    if (!input.is_array())
      return needs("a list", input);
    if (!files_in(input).empty())
      return fault{"cannot make text of a file; take `map(filename)` first"};
    json::string joined;
    for (const auto& element : input.get_array()) {
      if (&element != input.get_array().begin())
        joined += separator;
      joined += to_display(element);
      spend_work(work_for_element + separator.size());
      if (joined.size() > limits::body_bytes)
        return fault{fmt::format("gives more than the limit of {} MB",
                                 limits::body_bytes / limits::megabyte)};
    }
    return joined;
  };
}

path read_path_argument(expression_reader& reader) {
  if (!reader.at_string())
    return reader.read_path();
  auto quoted = path::parse(reader.read_string());
  if (quoted)
    return std::move(*quoted);
  reader.fail(quoted.error().message);
  return {};
}

transform::function read_map(expression_reader& reader) {
  return [wanted = read_path_argument(reader)](const json::value& input) -> outcome {
    if (!input.is_array())
      return needs("a list", input);
    json::array mapped;
    for (const auto& element : input.get_array()) {
      auto found = look_up(wanted, value_scope{element});
      if (!found)
        return fault{fmt::format("fails on item {}, where {}", mapped.size(),
                                 describe_missing(wanted, value_scope{element}))};
      mapped.push_back(std::move(*found).release());
    }
    return mapped;
  };
}

transform::function read_truncate(expression_reader& reader) {
  const auto count = parse_json(reader.take_until(",)}"));
  if (!count || !count->is_int64() || count->get_int64() < 0) {
    reader.fail("`truncate` takes a whole number of characters, as in truncate(80)");
    return {};
  }
  return
      [most = static_cast<std::size_t>(count->get_int64())](const json::value& input) -> outcome {
        if (is_text(input))
          return json::string{leading_characters(input.get_string(), most)};
        return json::string{leading_characters(to_display(input), most)};
      };
}

struct transform_kind {
  std::string_view name;
  transform::function (*read_arguments)(expression_reader&);
  /// Empty if the filter takes no arguments.
  std::string_view example_arguments;
};

constexpr auto transform_kinds = std::to_array<transform_kind>({
    {"default", read_default, R"("none")"},
    {"json", without_arguments<as_json>, ""},
    {"length", without_arguments<length>, ""},
    {"join", read_join, R"(", ")"},
    {"map", read_map, "user.name"},
    {"sum", without_arguments<sum>, ""},
    {"number", without_arguments<exact_number>, ""},
    {"truncate", read_truncate, "80"},
    {"path", without_arguments<as_path>, ""},
    {"raw", without_arguments<unchanged>, ""},
    {"add", read_add, "-1h30m"},
    {"start_of", read_start_of, R"(day, "Europe/Dublin")"},
    {"date", read_date, R"("%Y-%m-%d", "Europe/Dublin")"},
    {"unix", read_unix, ""},
    {"parse_time", read_parse_time, R"("%d/%m/%Y %H:%M", "Europe/Dublin")"},
});

std::string describe_unknown(std::string_view name) {
  std::array<std::string_view, transform_kinds.size()> names;
  std::ranges::transform(transform_kinds, names.begin(), &transform_kind::name);
  if (const auto close = closest_word(name, names))
    return fmt::format("unknown filter `{}`; did you mean `{}`?", name, *close);
  std::string known;
  for (const auto each : names)
    known.append(known.empty() ? "" : ", ").append(each);
  if (name.empty())
    return fmt::format("expected a filter after `|`; the filters are {}", known);
  return fmt::format("unknown filter `{}`; the filters are {}", shorten(name, 40), known);
}

} // namespace

std::string read_loose_argument(expression_reader& reader) {
  return reader.at_string() ? reader.read_string() : std::string{reader.take_until(",)}")};
}

transform read_transform(expression_reader& reader) {
  const auto name = reader.read_name();
  const auto* kind = std::ranges::find(transform_kinds, name, &transform_kind::name);
  if (kind == transform_kinds.end()) {
    reader.fail(describe_unknown(name));
    return {};
  }
  const bool takes_arguments = !kind->example_arguments.empty();
  const auto usage = takes_arguments
                         ? fmt::format("write `{0}` as in {0}({1})", name, kind->example_arguments)
                         : fmt::format("`{}` takes no arguments", name);
  const bool bracketed = reader.take("(");
  if (takes_arguments && (!bracketed || reader.rest().starts_with(')')))
    reader.fail(usage);
  transform parsed{kind->name, kind->read_arguments(reader)};
  if (bracketed && !reader.take(")"))
    reader.fail(usage);
  return parsed;
}

} // namespace reeve
