#include "actors/scripts/natives.hpp"

#include "actors/scripts/json_input.hpp"
#include "actors/scripts/locales.hpp"
#include "actors/scripts/realm.hpp"
#include "runtime/base/digest.hpp"

#include <fmt/core.h>

#include <array>

namespace reeve::scripts {
namespace {

/// One call of a native function. It has at least as many arguments as the function declares.
struct native_call {
  realm& home;
  JSValue* arguments;

  [[nodiscard]] std::string text(std::size_t index) const {
    return js_text{home.context, arguments[index]}.well_formed();
  }
  [[nodiscard]] double number(std::size_t index) const {
    double value = 0;
    checked(JS_ToFloat64(home.context, &value, arguments[index]));
    return value;
  }
  [[nodiscard]] JSValue refuse(const std::string& message) const {
    // The engine's own formatting would cut a long message short.
    JS_ThrowRangeError(home.context, "%s", "");
    const auto error = JS_GetException(home.context);
    JS_SetPropertyStr(home.context, error, "message", new_text(home.context, message));
    return JS_Throw(home.context, error);
  }
  [[nodiscard]] JSValue give(const result<std::string>& made) const {
    return made ? new_text(home.context, *made) : refuse(made.error().message);
  }
  [[nodiscard]] JSValue give(const result<int>& made) const {
    return made ? JS_NewInt32(home.context, *made) : refuse(made.error().message);
  }
};

JSValue native_random(const native_call& call) {
  return JS_NewFloat64(call.home.context,
                       static_cast<double>(call.home.random.next() >> 11) * 0x1p-53);
}

JSValue native_uuid(const native_call& call) {
  const auto high = call.home.random.next();
  const auto low = call.home.random.next();
  return call.give(fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}", high >> 32,
                               (high >> 16) & 0xFFFF, high & 0xFFF, ((low >> 48) & 0x3FFF) | 0x8000,
                               low & 0xFFFF'FFFF'FFFF));
}

JSValue native_sha256(const native_call& call) {
  return call.give(to_hex(sha256(call.text(0))));
}

/// Takes text whose characters are all below 256, and stand for bytes.
JSValue native_to_base64(const native_call& call) {
  const js_text text{call.home.context, call.arguments[0]};
  const auto encoded = text.view();
  std::string bytes;
  for (std::size_t at = 0; at < encoded.size(); ++at) {
    const auto first = static_cast<unsigned char>(encoded[at]);
    const bool is_single = first < 0x80 || at + 1 == encoded.size();
    bytes += is_single ? encoded[at] : static_cast<char>((first << 6) | (encoded[++at] & 0x3F));
  }
  return call.give(to_base64(bytes));
}

JSValue native_from_base64(const native_call& call) {
  const auto bytes = from_base64(call.text(0));
  if (!bytes)
    return JS_UNDEFINED;
  std::string text;
  for (const char byte : *bytes) {
    const auto code = static_cast<unsigned char>(byte);
    if (code >= 0x80)
      text += static_cast<char>(0xC0 | (code >> 6));
    text += static_cast<char>(code >= 0x80 ? 0x80 | (code & 0x3F) : code);
  }
  return call.give(std::move(text));
}

JSValue native_has_bad_escape(const native_call& call) {
  const js_text text{call.home.context, call.arguments[0]};
  const auto json = text.view();
  for (auto at = json.find('\\'); at != std::string_view::npos; at = json.find('\\', at + 2))
    if (json.substr(at + 1, 1).find_first_not_of(R"("\/bfnrtu)") == 0)
      return JS_TRUE;
  return JS_FALSE;
}

JSValue native_admits_line(const native_call& call) {
  return JS_NewBool(call.home.context, call.home.log.admits_line() ? 1 : 0);
}

JSValue native_log(const native_call& call) {
  call.home.log.add(call.text(0));
  return JS_UNDEFINED;
}

/// Takes a filter as a template would write it, and its input as JSON.
JSValue native_filter(const native_call& call) {
  constexpr std::size_t most_filters = 256;
  constexpr std::size_t longest_filter = 2048;
  auto& known = call.home.filters;
  const auto written = call.text(0);
  if (written.size() > longest_filter)
    return call.refuse("the arguments of a time function are too long");
  auto found = known.find(written);
  if (found == known.end()) {
    expression_reader reader{written};
    auto filter = read_transform(reader);
    if (reader.failure())
      return call.refuse(reader.failure()->message);
    if (known.size() >= most_filters)
      known.clear();
    found = known.emplace(written, std::move(filter)).first;
  }
  const auto input = parse_json(call.text(1));
  const auto output = input ? found->second.apply(*input) : input;
  if (!output)
    return call.refuse(fmt::format("`{}` {}", found->second.name, output.error().message));
  return read_input(call.home, to_json(*output)).release();
}

JSValue native_format_number(const native_call& call) {
  return call.give(format_local_number(call.text(0), call.text(1), call.text(2)));
}

JSValue native_currency_digits(const native_call& call) {
  return call.give(digits_of_currency(call.text(0)));
}

JSValue native_format_date(const native_call& call) {
  // A script can replace what js/locales.js calls, and so pass anything.
  const auto style = [&call](std::size_t index) {
    const double given = call.number(index);
    return given >= 0 && given <= 3 ? static_cast<int>(given) : -1;
  };
  return call.give(format_local_time({.locale = call.text(0),
                                      .zone = call.text(1),
                                      .skeleton = call.text(2),
                                      .date_style = style(3),
                                      .time_style = style(4),
                                      .hour_letter = call.text(5)},
                                     call.number(6)));
}

JSValue native_compare(const native_call& call) {
  return call.give(compare_local_texts(call.text(0), call.text(1), call.text(2)));
}

JSValue native_change_case(const native_call& call) {
  return call.give(change_local_case(call.text(0), call.text(1), call.number(2) != 0));
}

struct native_function {
  const char* name;
  int arguments;
  JSValue (*run)(const native_call&);
};

constexpr auto native_functions = std::to_array<native_function>({
    {"random", 0, native_random},
    {"uuid", 0, native_uuid},
    {"sha256", 1, native_sha256},
    {"toBase64", 1, native_to_base64},
    {"fromBase64", 1, native_from_base64},
    {"hasBadEscape", 1, native_has_bad_escape},
    {"admitsLine", 0, native_admits_line},
    {"log", 1, native_log},
    {"filter", 2, native_filter},
    {"formatNumber", 3, native_format_number},
    {"currencyDigits", 1, native_currency_digits},
    {"formatDate", 7, native_format_date},
    {"compare", 3, native_compare},
    {"changeCase", 3, native_change_case},
});

JSValue call_native(JSContext* context, JSValue /*self*/, int /*count*/, JSValue* arguments,
                    int index) {
  try {
    return native_functions.at(static_cast<std::size_t>(index))
        .run({*static_cast<realm*>(JS_GetContextOpaque(context)), arguments});
  } catch (const js_thrown&) {
    return JS_EXCEPTION;
  }
}

} // namespace

js_value make_host(JSContext* context) {
  js_value host{context, JS_NewObject(context)};
  for (int index = 0; const auto& function : native_functions)
    JS_SetPropertyStr(context, host.get(), function.name,
                      JS_NewCFunctionMagic(context, call_native, function.name, function.arguments,
                                           JS_CFUNC_generic_magic, index++));
  return host;
}

} // namespace reeve::scripts
