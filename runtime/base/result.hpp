#pragma once

#include <string>
#include <type_traits>
#include <utility>
#include <variant>

namespace reeve {

/// Why something could not be done, in words meant for the user.
struct fault {
  std::string message;
};

/// A value, or the reason there is none.
template <class T, class Error = fault>
class [[nodiscard]] result {
public:
  template <class From = T>
    requires(std::is_convertible_v<From, T> && !std::is_same_v<std::decay_t<From>, Error> &&
             !std::is_same_v<std::decay_t<From>, result>)
  result(From&& value) : state_(std::in_place_index<0>, std::forward<From>(value)) {}
  result(Error error) : state_(std::in_place_index<1>, std::move(error)) {}

  explicit operator bool() const { return state_.index() == 0; }
  T& operator*() & { return std::get<0>(state_); }
  const T& operator*() const& { return std::get<0>(state_); }
  T&& operator*() && { return std::get<0>(std::move(state_)); }
  T* operator->() { return &std::get<0>(state_); }
  const T* operator->() const { return &std::get<0>(state_); }
  [[nodiscard]] const Error& error() const { return std::get<1>(state_); }

private:
  std::variant<T, Error> state_;
};

/// Joins lambdas into one visitor.
template <class... Cases>
struct overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
overloaded(Cases...) -> overloaded<Cases...>;

} // namespace reeve
