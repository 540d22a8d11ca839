#pragma once

#include <quickjs/quickjs.h>

#include <algorithm>
#include <exception>
#include <string>
#include <string_view>
#include <utility>

namespace reeve::scripts {

/// JavaScript has thrown, and the context holds the exception.
struct js_thrown {};

inline JSValue checked(JSValue value) {
  if (JS_IsException(value))
    throw js_thrown{};
  return value;
}

inline int checked(int status) {
  if (status < 0)
    throw js_thrown{};
  return status;
}

/// Owns one reference to a value.
class js_value {
public:
  /// Throws `js_thrown` if the call that gave `value` failed.
  js_value(JSContext* context, JSValue value) : context_(context), value_(checked(value)) {}
  js_value(js_value&& other) noexcept : context_(other.context_), value_(other.release()) {}
  js_value& operator=(js_value other) noexcept {
    std::swap(value_, other.value_);
    return *this;
  }
  ~js_value() {
    // A limit stops the engine anywhere, so its heap is not fit to use until it is rolled back.
    if (JS_VALUE_HAS_REF_COUNT(value_) && std::uncaught_exceptions() == 0)
      JS_FreeValue(context_, value_);
  }

  [[nodiscard]] JSValue get() const { return value_; }
  JSValue release() { return std::exchange(value_, JS_UNDEFINED); }

private:
  JSContext* context_;
  JSValue value_;
};

/// A value as text. That is UTF-8, except that a lone surrogate is encoded like a character.
class js_text {
public:
  js_text(JSContext* context, JSValue value)
      : context_(context), data_(JS_ToCStringLen(context, &size_, value)) {
    if (data_ == nullptr)
      throw js_thrown{};
  }
  ~js_text() {
    if (std::uncaught_exceptions() == 0)
      JS_FreeCString(context_, data_);
  }
  js_text(const js_text&) = delete;
  js_text& operator=(const js_text&) = delete;

  [[nodiscard]] std::string_view view() const { return {data_, size_}; }
  /// With U+FFFD for each lone surrogate.
  [[nodiscard]] std::string well_formed() const {
    std::string text{view()};
    for (auto at = text.find('\xED'); at != std::string::npos; at = text.find('\xED', at + 1))
      if (static_cast<unsigned char>(text[at + 1]) >= 0xA0)
        text.replace(at, 3, "\uFFFD");
    return text;
  }

private:
  JSContext* context_;
  std::size_t size_ = 0;
  const char* data_;
};

inline JSValue new_text(JSContext* context, std::string_view text) {
  return checked(JS_NewStringLen(context, text.empty() ? "" : text.data(), text.size()));
}

inline JSAtom new_key(JSContext* context, std::string_view name) {
  // The engine first looks the bytes up as Latin-1, which could find another key.
  if (std::ranges::all_of(name, [](char byte) { return (byte & 0x80) == 0; }))
    return JS_NewAtomLen(context, name.empty() ? "" : name.data(), name.size());
  return JS_ValueToAtom(context, js_value{context, new_text(context, name)}.get());
}

inline js_value property_of(JSContext* context, JSValue object, const char* name) {
  return {context, JS_GetPropertyStr(context, object, name)};
}

inline js_value call_with(JSContext* context, JSValue function, JSValue argument) {
  return {context, JS_Call(context, function, JS_UNDEFINED, 1, &argument)};
}

} // namespace reeve::scripts
