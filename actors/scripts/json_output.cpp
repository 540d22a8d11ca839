#include "actors/scripts/json_output.hpp"

#include "actors/scripts/json_input.hpp"
#include "runtime/base/json.hpp"
#include "runtime/base/text.hpp"

#include <fmt/core.h>

#include <array>
#include <cfloat>
#include <charconv>
#include <cmath>

namespace reeve::scripts {
namespace {

bool is_plain_key(std::string_view key) {
  return !key.empty() && !is_ascii_digit(key[0]) && std::ranges::all_of(key, [](char character) {
    return is_ascii_letter(character) || is_ascii_digit(character) || character == '_';
  });
}

class result_writer {
public:
  result_writer(const realm& home, std::size_t most_bytes)
      : home_(home), context_(home.context), most_bytes_(most_bytes) {}

  std::string write_whole(JSValue value) {
    write(value);
    return std::move(out_);
  }

private:
  /// An array or object that is open, and the member of it that is being written.
  struct level {
    const void* container = nullptr;
    JSAtom key = JS_ATOM_NULL;
    std::int64_t index = 0;
  };

  [[nodiscard]] std::string path() const {
    std::string text;
    for (const auto& open : levels_) {
      if (open.key == JS_ATOM_NULL) {
        text += fmt::format("[{}]", open.index);
        continue;
      }
      const js_value name{context_, JS_AtomToString(context_, open.key)};
      const auto key = shorten(js_text{context_, name.get()}.well_formed(), 60);
      if (is_plain_key(key))
        text += (text.empty() ? "" : ".") + key;
      else
        text += fmt::format("[{}]", to_json(json::string{key}));
    }
    return text;
  }

  [[noreturn]] void refuse(std::string_view what, std::string_view advice) const {
    throw unfit_result{levels_.empty()
                           ? fmt::format("the result is {}; {}", what, advice)
                           : fmt::format("the result holds {} at `{}`; {}", what, path(), advice)};
  }

  void write(JSValue value, bool may_convert = true) {
    if (JS_IsString(value))
      write_text(value);
    else if (JS_VALUE_GET_TAG(value) == JS_TAG_INT)
      append_chars(JS_VALUE_GET_INT(value));
    else if (JS_IsNumber(value))
      write_double(JS_VALUE_GET_FLOAT64(value));
    else if (JS_IsObject(value))
      write_object(value, may_convert);
    else if (JS_IsBool(value))
      out_ += JS_VALUE_GET_BOOL(value) != 0 ? "true" : "false";
    else if (JS_IsNull(value))
      out_ += "null";
    else if (JS_IsBigInt(context_, value))
      out_ += js_text{context_, value}.view();
    else if (JS_IsSymbol(value))
      refuse("a symbol", "use text instead");
    else
      refuse("undefined", "check the name, or write `?? null` where a value may be missing");
    if (out_.size() > most_bytes_)
      throw result_too_large{};
  }

  template <class... Arguments>
  std::string_view append_chars(Arguments... arguments) {
    std::array<char, 48> buffer;
    const auto* end = std::to_chars(buffer.begin(), buffer.end(), arguments...).ptr;
    const auto start = out_.size();
    out_.append(buffer.data(), static_cast<std::size_t>(end - buffer.data()));
    return std::string_view{out_}.substr(start);
  }

  void write_double(double number) {
    const double size = std::abs(number);
    if (std::isnan(number))
      refuse("NaN", "check that the arithmetic before it has only numbers, or give null");
    if (std::isinf(number))
      refuse(number > 0 ? "Infinity" : "-Infinity",
             "check for a division by zero or an empty list, or give null");
    if (size == 0) {
      out_ += '0';
    } else if (size >= 1e-9 && size < 0x1p53) {
      append_chars(number, std::chars_format::fixed);
    } else {
      const auto written = append_chars(number, std::chars_format::scientific);
      if (size >= 0x1p53 && count_significant_digits(written) > DBL_DIG)
        refuse(fmt::format("the number {}", written),
               "past 2^53 its last digits may have been rounded, so compute it with BigInt or "
               "Decimal, or keep it as text");
    }
  }

  void write_text(JSValue value) {
    const js_text text{context_, value};
    if (out_.size() + text.view().size() > most_bytes_)
      throw result_too_large{};
    if (text.view().find('\xED') == std::string_view::npos)
      append_quoted(out_, text.view());
    else
      append_quoted(out_, text.well_formed());
  }

  void write_object(JSValue value, bool may_convert) {
    const auto kind = JS_GetClassID(value);
    if (kind != home_.object_class && kind != home_.array_class &&
        (kind != home_.proxy_class || JS_IsFunction(context_, value))) {
      write_converted(value);
      return;
    }
    if (may_convert) {
      const js_value method{context_, JS_GetProperty(context_, value, home_.to_json)};
      if (JS_IsFunction(context_, method.get())) {
        if (is_decimal(value))
          write_decimal(value);
        else
          write(js_value{context_, JS_Call(context_, method.get(), value, 0, nullptr)}.get(),
                false);
        return;
      }
    }
    const void* container = JS_VALUE_GET_PTR(value);
    if (std::ranges::find(levels_, container, &level::container) != levels_.end())
      refuse("a cycle", "leave out the member that refers back");
    if (levels_.size() >= max_json_depth)
      throw result_too_deep{};
    levels_.push_back({container});
    if (checked(JS_IsArray(context_, value)) != 0)
      write_elements(value);
    else
      write_members(value);
    levels_.pop_back();
  }

  [[nodiscard]] bool is_decimal(JSValue value) const {
    const js_value prototype{context_, JS_GetPrototype(context_, value)};
    return JS_StrictEq(context_, prototype.get(), home_.decimal_prototype) != 0;
  }

  void write_decimal(JSValue value) {
    const auto spelling = call_with(context_, home_.decimal_text, value);
    const js_text text{context_, spelling.get()};
    // A script can change how a Decimal prints.
    if (const auto number = parse_json(text.view()); !number || !is_number(*number))
      refuse(fmt::format("a Decimal that is {}", shorten(text.well_formed(), 40)),
             "check for a division by zero, or give null");
    out_ += text.view();
  }

  /// js/values.js gives either text, or what the value is and some advice.
  void write_converted(JSValue value) {
    const auto converted = call_with(context_, home_.convert_object, value);
    if (!JS_IsString(converted.get())) {
      const auto part = [&](const char* name) {
        return js_text{context_, property_of(context_, converted.get(), name).get()}.well_formed();
      };
      refuse(part("what"), part("advice"));
    }
    write_text(converted.get());
  }

  void write_elements(JSValue array) {
    std::int64_t count = 0;
    checked(JS_ToInt64(context_, &count,
                       js_value{context_, JS_GetProperty(context_, array, home_.length)}.get()));
    out_ += '[';
    for (std::uint32_t index = 0; index < count; ++index) {
      if (index > 0)
        out_ += ',';
      levels_.back().index = index;
      const js_value element{context_, JS_GetPropertyUint32(context_, array, index)};
      if (JS_IsUndefined(element.get()) &&
          checked(JS_HasProperty(context_, array, JS_NewAtomUInt32(context_, index))) == 0)
        refuse("an empty place", "fill the array, or remove elements with `filter` or `splice`");
      write(element.get());
    }
    out_ += ']';
  }

  void write_members(JSValue object) {
    JSPropertyEnum* keys = nullptr;
    std::uint32_t count = 0;
    checked(JS_GetOwnPropertyNames(context_, &keys, &count, object,
                                   JS_GPN_STRING_MASK | JS_GPN_ENUM_ONLY));
    out_ += '{';
    for (std::uint32_t index = 0; index < count; ++index) {
      if (index > 0)
        out_ += ',';
      const auto key = levels_.back().key = keys[index].atom;
      write_text(js_value{context_, JS_AtomToString(context_, key)}.get());
      out_ += ':';
      write(js_value{context_, JS_GetProperty(context_, object, key)}.get());
      JS_FreeAtom(context_, key);
    }
    js_free(context_, keys);
    out_ += '}';
  }

  const realm& home_;
  JSContext* context_;
  std::size_t most_bytes_;
  std::string out_;
  std::vector<level> levels_;
};

} // namespace

std::string write_result(const realm& home, JSValue value, std::size_t most_bytes) {
  return result_writer{home, most_bytes}.write_whole(value);
}

} // namespace reeve::scripts
