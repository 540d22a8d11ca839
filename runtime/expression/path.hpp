#pragma once

#include "runtime/base/json.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace reeve {

/// `[*]`
struct every_element {
  bool operator==(const every_element&) const = default;
};

/// Begins the path at which a template finds the result of a script. No user can write it.
inline constexpr std::string_view script_root = "=";

/// A path into a JSON value, such as `commits[-1].id`, `labels[*].name` or `["odd key"]`.
struct path {
  using segment = std::variant<std::string, std::int64_t, every_element>;
  std::vector<segment> segments;

  static result<path> parse(std::string_view text);
  /// The segment at `position` if it is a name, else empty.
  [[nodiscard]] std::string_view name_at(std::size_t position) const;
  [[nodiscard]] std::string to_string() const;
};

/// What paths are looked up in. A run's scope loads a step's output only when a path asks for it.
/// Exceptions from `anchor_of` pass through filters and templates untouched.
class scope {
public:
  /// A value that outlives the evaluation, and how many leading segments led to it.
  struct anchor {
    const json::value* value = nullptr; ///< Null if the path is missing.
    std::size_t consumed = 0;
  };

  virtual ~scope() = default;
  [[nodiscard]] virtual anchor anchor_of(const path& wanted) const = 0;
};

/// Paths start at the top of one value, which must outlive the scope.
class value_scope final : public scope {
public:
  explicit value_scope(const json::value& top) : top_(&top) {}
  [[nodiscard]] anchor anchor_of(const path& /*wanted*/) const override { return {top_, 0}; }

private:
  const json::value* top_;
};

/// Every value that the path reaches: none if it is missing, and several only through `[*]`.
std::vector<const json::value*> find_all(const path& wanted, const scope& data);
/// The first of `find_all`, or null.
const json::value* find_first(const path& wanted, const scope& data);

/// A value that is either borrowed from a scope or was made on the way.
class found_value {
public:
  explicit found_value(const json::value* borrowed) : borrowed_(borrowed) {}
  explicit found_value(json::value&& made) : made_(std::move(made)) {}

  [[nodiscard]] const json::value& get() const { return borrowed_ != nullptr ? *borrowed_ : made_; }
  /// Copies only what was borrowed.
  [[nodiscard]] json::value release() && {
    if (borrowed_ != nullptr)
      return copy_of(*borrowed_);
    return std::move(made_);
  }

private:
  const json::value* borrowed_ = nullptr;
  json::value made_;
};

/// The path as one value. With `[*]` that is the list of all it reaches. It is missing if there are
/// elements, and none has the rest of the path.
std::optional<found_value> look_up(const path& wanted, const scope& data);
/// Describes a missing path for a message, with the point at which the lookup failed.
std::string describe_missing(const path& wanted, const scope& data);

} // namespace reeve
