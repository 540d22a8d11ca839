#include "actors/scripts/json_input.hpp"

#include "runtime/base/json.hpp"
#include "runtime/base/text.hpp"

#include <array>
#include <cfloat>
#include <charconv>
#include <cmath>

namespace reeve::scripts {
namespace {

std::string significant_digits(std::string_view number) {
  std::string digits;
  for (const char character : number.substr(0, number.find_first_of("eE")))
    if (is_ascii_digit(character) && (character != '0' || !digits.empty()))
      digits += character;
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits;
}

/// Whether `spelling` is how programs print this double: as briefly as can be, or in 17 digits.
bool spells_double(std::string_view spelling, double nearest) {
  const auto digits = significant_digits(spelling);
  if (digits.size() <= DBL_DIG)
    return digits.empty() || std::isnormal(nearest);
  // A result could not hold it, since it would look like a rounded integer.
  if (std::abs(nearest) >= 0x1p53)
    return false;
  std::array<char, 32> buffer{};
  const auto prints = [&](auto... precision) {
    const auto* end = std::to_chars(buffer.begin(), buffer.end(), nearest,
                                    std::chars_format::scientific, precision...)
                          .ptr;
    return significant_digits({buffer.cbegin(), end}) == digits;
  };
  return prints() || prints(DBL_DECIMAL_DIG - 1);
}

class input_reader {
public:
  input_reader(const realm& home, std::string_view text)
      : home_(home), context_(home.context), text_(text) {}

  js_value read_whole() {
    js_value value{context_, read_value(0)};
    if (peek() != '\0')
      refuse();
    return value;
  }

private:
  [[noreturn]] void refuse() const {
    JS_ThrowSyntaxError(context_, "an input is not valid JSON");
    throw js_thrown{};
  }

  char peek() {
    while (at_ < text_.size() && static_cast<unsigned char>(text_[at_]) <= ' ')
      ++at_;
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  bool take(char symbol) {
    const bool is_next = peek() == symbol;
    at_ += is_next ? 1 : 0;
    return is_next;
  }

  void expect(char symbol) {
    if (!take(symbol))
      refuse();
  }

  JSValue read_word(std::string_view word, JSValue value) {
    if (!text_.substr(at_).starts_with(word))
      refuse();
    at_ += word.size();
    return value;
  }

  JSValue read_value(std::size_t depth) {
    // A record may wrap a user's value in a few more levels.
    if (depth > 2 * max_json_depth)
      refuse();
    switch (peek()) {
    case '{':
      return read_object(depth + 1);
    case '[':
      return read_array(depth + 1);
    case '"':
      return new_text(context_, read_string());
    case 't':
      return read_word("true", JS_TRUE);
    case 'f':
      return read_word("false", JS_FALSE);
    case 'n':
      return read_word("null", JS_NULL);
    default:
      return read_number();
    }
  }

  JSValue read_object(std::size_t depth) {
    expect('{');
    const auto object = checked(JS_NewObject(context_));
    if (take('}'))
      return object;
    do {
      const auto key = new_key(context_, read_string());
      expect(':');
      checked(JS_DefinePropertyValue(context_, object, key, read_value(depth), JS_PROP_C_W_E));
      JS_FreeAtom(context_, key);
    } while (take(','));
    expect('}');
    return object;
  }

  JSValue read_array(std::size_t depth) {
    expect('[');
    const auto array = checked(JS_NewArray(context_));
    if (take(']'))
      return array;
    std::uint32_t index = 0;
    do
      checked(
          JS_DefinePropertyValueUint32(context_, array, index++, read_value(depth), JS_PROP_C_W_E));
    while (take(','));
    expect(']');
    return array;
  }

  /// The text lasts until the next string is read.
  std::string_view read_string() {
    expect('"');
    const auto start = at_;
    while (at_ < text_.size() && text_[at_] != '"' && text_[at_] != '\\')
      ++at_;
    const auto plain = text_.substr(start, at_ - start);
    if (take('"'))
      return plain;
    unescaped_ = plain;
    for (char next = take_byte(); next != '"'; next = take_byte()) {
      if (next == '\\')
        read_escape();
      else
        unescaped_ += next;
    }
    return unescaped_;
  }

  char take_byte() {
    if (at_ >= text_.size())
      refuse();
    return text_[at_++];
  }

  void read_escape() {
    constexpr std::string_view letters = "bfnrt";
    const char letter = take_byte();
    if (letter != 'u') {
      const auto known = letters.find(letter);
      unescaped_ += known == std::string_view::npos ? letter : "\b\f\n\r\t"[known];
      return;
    }
    const std::array digits{take_byte(), take_byte(), take_byte(), take_byte()};
    unsigned code = 0;
    if (std::from_chars(digits.begin(), digits.end(), code, 16).ptr != digits.end())
      refuse();
    // The engine reads each half of a surrogate pair as one UTF-16 unit, so they need no joining.
    if (code >= 0x800)
      unescaped_ += static_cast<char>(0xE0 | (code >> 12));
    if (code >= 0x80)
      unescaped_ += static_cast<char>((code >= 0x800 ? 0x80 : 0xC0) | ((code >> 6) & 0x3F));
    unescaped_ += static_cast<char>(code >= 0x80 ? 0x80 | (code & 0x3F) : code);
  }

  JSValue read_number() {
    constexpr std::int64_t largest_safe = (std::int64_t{1} << 53) - 1;
    const auto start = at_;
    bool is_whole = true;
    for (; at_ < text_.size(); ++at_) {
      const char next = text_[at_];
      if (next == '.' || next == 'e' || next == 'E' || next == '+')
        is_whole = false;
      else if (!is_ascii_digit(next) && next != '-')
        break;
    }
    const auto spelling = text_.substr(start, at_ - start);
    if (is_whole) {
      std::int64_t whole = 0;
      const auto [end, error] = std::from_chars(spelling.begin(), spelling.end(), whole);
      if (spelling.empty() || end != spelling.end())
        refuse();
      if (error == std::errc{})
        return whole >= -largest_safe && whole <= largest_safe ? JS_NewInt64(context_, whole)
                                                               : JS_NewBigInt64(context_, whole);
    } else {
      double nearest = 0;
      const auto [end, error] = std::from_chars(spelling.begin(), spelling.end(), nearest);
      if (end != spelling.end())
        refuse();
      if (error == std::errc{} && ((spelling.size() <= DBL_DIG && std::isnormal(nearest)) ||
                                   spells_double(spelling, nearest)))
        return JS_NewFloat64(context_, nearest);
    }
    const js_value text{context_, new_text(context_, spelling)};
    return call_with(context_, home_.exact_number, text.get()).release();
  }

  const realm& home_;
  JSContext* context_;
  std::string_view text_;
  std::size_t at_ = 0;
  std::string unescaped_;
};

} // namespace

js_value read_input(const realm& home, std::string_view json) {
  return input_reader{home, json}.read_whole();
}

std::size_t count_significant_digits(std::string_view number) {
  return significant_digits(number).size();
}

} // namespace reeve::scripts
