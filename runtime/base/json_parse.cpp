#include "runtime/base/json.hpp"
#include "runtime/base/json_repeats.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/number.hpp"
#include "runtime/base/text.hpp"
#include "runtime/base/work.hpp"

#include <boost/json/parser.hpp>
#include <fmt/core.h>
#include <re2/re2.h>
#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>
#include <utility>

namespace reeve {
namespace {

namespace dom = simdjson::dom;

/// A parser's buffers are many times its largest document, so only small ones share a parser.
constexpr std::size_t largest_shared_document = limits::megabyte / 4;
/// Every integer this long or shorter fits in 64 bits.
constexpr std::size_t safe_integer_length = 18;
constexpr std::size_t unicode_escape_length = 6;

/// A double gives back any 15 digits.
constexpr std::size_t safe_fraction_length = 16;

enum class repeated_keys : std::uint8_t { last, all };

bool starts_number(char character) {
  return character == '-' || is_ascii_digit(character);
}

std::string_view number_at(std::string_view text, std::size_t start) {
  const auto belongs = [](char character) {
    return starts_number(character) || character == '.' || character == 'e' || character == 'E' ||
           character == '+';
  };
  text.remove_prefix(start);
  return {text.begin(), std::ranges::find_if_not(text, belongs)};
}

/// JSON without the legal things that simdjson refuses: lone surrogates, and numbers that are too
/// large, for which a fraction stands in. Every byte keeps its offset.
class mended_text {
public:
  explicit mended_text(std::string_view original) : original_(original), text_(original) {
    while (position_ < original_.size()) {
      const char character = original_[position_];
      if (character == '"')
        mend_string();
      else if (starts_number(character))
        mend_number();
      else
        ++position_;
    }
  }

  [[nodiscard]] std::string_view text() const { return text_; }

private:
  /// The code unit of the `\uXXXX` at `offset`, or zero if there is none.
  [[nodiscard]] unsigned code_unit_at(std::size_t offset) const {
    const auto escape = original_.substr(std::min(offset, original_.size()), unicode_escape_length);
    if (escape.size() < unicode_escape_length || !escape.starts_with("\\u"))
      return 0;
    unsigned unit = 0;
    std::from_chars(escape.data() + 2, escape.data() + escape.size(), unit, 16);
    return unit;
  }

  void mend_escape() {
    const auto is_high = [](unsigned unit) { return unit >= 0xD800 && unit < 0xDC00; };
    const auto is_low = [](unsigned unit) { return unit >= 0xDC00 && unit < 0xE000; };
    const unsigned unit = code_unit_at(position_);
    if (is_high(unit) && is_low(code_unit_at(position_ + unicode_escape_length)))
      position_ += unicode_escape_length;
    else if (is_high(unit) || is_low(unit))
      text_.replace(position_, unicode_escape_length, "\\ufffd");
    position_ += 2;
  }

  void mend_string() {
    ++position_;
    while (position_ < original_.size() && original_[position_] != '"') {
      if (original_[position_] == '\\')
        mend_escape();
      else
        ++position_;
    }
    ++position_;
  }

  void mend_number() {
    static const RE2 valid{R"(-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?)"};
    const auto number = number_at(original_, position_);
    if ((number.size() > safe_integer_length || number.find_first_of("eE") != std::string::npos) &&
        RE2::FullMatch({number.data(), number.size()}, valid)) {
      text_.replace(position_, number.size(), number.size(), ' ');
      text_.replace(position_, 3, "0.0");
    }
    position_ += number.size();
  }

  std::string_view original_;
  std::string text_;
  std::size_t position_ = 0;
};

/// Finds the numbers of valid JSON as they were written, which simdjson does not keep. It reads
/// only as far as it is asked to, so a document of integers costs nothing.
class number_finder {
public:
  explicit number_finder(std::string_view text) : text_(text) {}

  /// The number that has `ordinal` others before it. Each call must ask for a later one.
  std::string_view find(std::size_t ordinal) {
    while (position_ < text_.size()) {
      if (text_[position_] == '"') {
        skip_string();
      } else if (starts_number(text_[position_])) {
        const auto number = number_at(text_, position_);
        position_ += number.size();
        if (passed_++ == ordinal)
          return number;
      } else {
        ++position_;
      }
    }
    throw std::logic_error{"the parser found a number that the text lacks"};
  }

  /// simdjson reads `-0` as the integer 0.
  bool may_have_negative_zero() {
    if (!negative_zero_) {
      auto at = text_.find("-0");
      while (at != std::string_view::npos && number_at(text_.substr(at, 3), 0).size() > 2)
        at = text_.find("-0", at + 2);
      negative_zero_ = at != std::string_view::npos;
    }
    return *negative_zero_;
  }

private:
  void skip_string() {
    const auto is_escaped = [this](std::size_t quote) {
      return (quote - text_.find_last_not_of('\\', quote - 1)) % 2 == 0;
    };
    do {
      position_ = text_.find('"', position_ + 1);
    } while (is_escaped(position_));
    ++position_;
  }

  std::string_view text_;
  std::size_t position_ = 0;
  std::size_t passed_ = 0;
  std::optional<bool> negative_zero_;
};

/// Whether the double is certain to print as `spelling`, judged without printing it.
bool surely_prints_as(double number, std::string_view spelling) {
  return spelling.size() <= safe_fraction_length && !spelling.ends_with('0') &&
         std::abs(number) >= 1e-9 && std::ranges::none_of(spelling, [](char character) {
           return character == 'e' || character == 'E';
         });
}

/// Copies simdjson's tape into values, with each number as `original` has it.
class tree_builder {
public:
  tree_builder(std::string_view original, repeated_keys kept) : numbers_(original), kept_(kept) {}

  /// False if `from` nests more than `depth_left` deep.
  bool build(dom::element from, json::value& into, std::size_t depth_left) {
    constexpr std::uint64_t work_for_value = 40;
    spend_work(work_for_value);
    switch (from.type()) {
    case dom::element_type::OBJECT:
      return depth_left > 0 &&
             build_object(from.get_object().value_unsafe(), into.emplace_object(), depth_left - 1);
    case dom::element_type::ARRAY:
      return depth_left > 0 &&
             build_array(from.get_array().value_unsafe(), into.emplace_array(), depth_left - 1);
    case dom::element_type::STRING:
      into.emplace_string().assign(from.get_string().value_unsafe());
      return true;
    case dom::element_type::BOOL:
      into = from.get_bool().value_unsafe();
      return true;
    case dom::element_type::NULL_VALUE:
      into = nullptr;
      return true;
    default:
      build_number(from, into);
      return true;
    }
  }

private:
  bool build_object(dom::object from, json::object& into, std::size_t depth_left) {
    if (kept_ == repeated_keys::all)
      return build_with_repeats(from, into, depth_left);
    into.reserve(from.size());
    for (const auto field : from)
      if (!build(field.value, into[field.key], depth_left))
        return false;
    return true;
  }

  bool build_with_repeats(dom::object from, json::object& into, std::size_t depth_left) {
    std::set<std::string_view> repeated;
    for (const auto field : from) {
      const auto [entry, is_new] = into.emplace(field.key, nullptr);
      auto& place = entry->value();
      if (!is_new && repeated.insert(field.key).second) {
        auto first = std::exchange(place, nullptr);
        place.emplace_array().push_back(std::move(first));
      }
      if (!build(field.value, is_new ? place : place.get_array().emplace_back(nullptr), depth_left))
        return false;
    }
    return true;
  }

  bool build_array(dom::array from, json::array& into, std::size_t depth_left) {
    expect_memory(from.size() * sizeof(json::value));
    into.reserve(from.size());
    for (const auto element : from)
      if (!build(element, into.emplace_back(nullptr), depth_left))
        return false;
    return true;
  }

  void build_number(dom::element from, json::value& into) {
    if (from.type() == dom::element_type::DOUBLE) {
      const auto spelling = numbers_.find(numbers_seen_);
      if (const double nearest = from.get_double().value_unsafe();
          surely_prints_as(nearest, spelling))
        into = nearest;
      else
        into = number_from(spelling);
    } else if (from.type() == dom::element_type::UINT64) {
      into = from.get_uint64().value_unsafe();
    } else if (const auto whole = from.get_int64().value_unsafe();
               whole != 0 || !numbers_.may_have_negative_zero()) {
      into = whole;
    } else {
      into = number_from(numbers_.find(numbers_seen_));
    }
    ++numbers_seen_;
  }

  number_finder numbers_;
  repeated_keys kept_;
  std::size_t numbers_seen_ = 0;
};

/// About the number of values in the text. Each byte after the last whole block counts as one.
std::size_t count_separators(std::string_view text) {
  // The compiler vectorises a loop of a fixed length, which makes this ten times as fast.
  constexpr std::size_t block = 128;
  std::size_t count = 0;
  for (; text.size() >= block; text.remove_prefix(block)) {
    std::uint8_t in_block = 0;
    for (std::size_t at = 0; at < block; ++at)
      in_block += text[at] == ',' || text[at] == '[' ? 1 : 0;
    count += in_block;
  }
  return count + text.size();
}

simdjson::error_code read_document(std::string_view text, tree_builder builder,
                                   std::size_t max_depth, json::value& into) {
  const auto read_with = [&](dom::parser& parser) {
    dom::element top;
    if (const auto error = parser.parse(text.data(), text.size()).get(top))
      return error;
    return builder.build(top, into, max_depth) ? simdjson::SUCCESS : simdjson::DEPTH_ERROR;
  };
  constexpr std::uint64_t work_for_byte = 2;
  thread_local dom::parser shared_parser;
  if (text.size() <= largest_shared_document) {
    spend_work(work_for_byte * text.size());
    return read_with(shared_parser);
  }

  // A parser allocates for the densest document of that size, and touches only what this one needs:
  // a copy of the text and of its strings, and some words for each value.
  constexpr std::size_t allocated_for_byte = 14;
  constexpr std::size_t touched_for_value = 32;
  std::size_t values = 0;
  work_in_pieces(text, work_for_byte,
                 [&values](std::string_view piece) { values += count_separators(piece); });
  const auto allocated = allocated_for_byte * text.size();
  const auto touched = std::min(allocated, 2 * text.size() + touched_for_value * values);
  expect_memory(touched);
  const untouched_memory spare{allocated - touched};
  dom::parser own_parser;
  return read_with(own_parser);
}

std::string describe_place(std::string_view text, std::size_t offset) {
  const auto before = text.substr(0, offset);
  const auto line_start = before.rfind('\n') + 1;
  const auto rest = text.substr(offset, 80);
  return fmt::format("at line {}, column {}, near `{}`",
                     std::count(before.begin(), before.end(), '\n') + 1,
                     count_characters(before.substr(line_start)) + 1,
                     shorten(to_valid_utf8(rest.substr(0, rest.find_first_of("\r\n"))), 20));
}

/// simdjson does not say where a fault is, so Boost's parser reads the text again to find it.
fault describe_syntax_error(std::string_view text, simdjson::error_code cause,
                            std::size_t max_depth) {
  json::parse_options options;
  options.max_depth = max_depth;
  json::parser parser{json::storage_ptr{}, options};
  json::error_code error;
  const auto offset = parser.write(text.data(), text.size(), error);
  if (error == json::error::incomplete)
    return {"invalid JSON: it ends too early, with a string, list or object left open"};
  if (!error)
    return {fmt::format("invalid JSON: {}", simdjson::error_message(cause))};
  return {fmt::format("invalid JSON: {} {}",
                      error == json::error::extra_data ? "more follows the first value"
                                                       : error.message(),
                      describe_place(text, std::min(offset, text.size())))};
}

fault describe_error(std::string_view text, simdjson::error_code cause, std::size_t max_depth) {
  switch (cause) {
  case simdjson::DEPTH_ERROR:
    return {fmt::format("JSON nesting is deeper than the limit of {} levels", max_depth)};
  case simdjson::UTF8_ERROR:
    return {"invalid JSON: the text is not UTF-8"};
  default:
    return describe_syntax_error(text, cause, max_depth);
  }
}

result<json::value> parse(std::string_view text, std::size_t max_depth, repeated_keys kept) {
  text = without_byte_order_mark(text);
  if (trim(text).empty())
    return fault{"invalid JSON: the text is empty"};
  json::value value;
  auto error = read_document(text, {text, kept}, max_depth, value);
  if (error == simdjson::SUCCESS)
    return value;
  if (error == simdjson::DEPTH_ERROR || error == simdjson::UTF8_ERROR)
    return describe_error(text, error, max_depth);
  const mended_text mended{text};
  error = read_document(mended.text(), {text, kept}, max_depth, value);
  if (error == simdjson::SUCCESS)
    return value;
  return describe_error(mended.text(), error, max_depth);
}

} // namespace

result<json::value> parse_json(std::string_view text) {
  return parse(text, max_json_depth, repeated_keys::last);
}

result<json::value> parse_json(std::string_view text, std::size_t max_depth) {
  return parse(text, max_depth, repeated_keys::last);
}

result<json::value> parse_json_with_repeats(std::string_view text) {
  return parse(text, max_json_depth, repeated_keys::all);
}

} // namespace reeve
