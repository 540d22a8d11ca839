#pragma once

#include "runtime/expression/filter.hpp"
#include "runtime/expression/script.hpp"

namespace reeve {

/// One script at its place in a definition.
struct script_use {
  std::string name; ///< Unique in its group. It stays the same however the definition is read.
  script_ptr code;
  /// It can reach nothing outside these. One ends in `[*]` if it is taken for a list or an object.
  std::vector<path> reads;
  bool may_read_clock = false;
  int first_line = 0; ///< In the text that was saved; zero if that is not known.
};

inline bool is_read_as_data(const path& read) {
  return std::holds_alternative<every_element>(read.segments.back());
}

/// Scripts that are evaluated together, such as all those in one step's templates. A template then
/// finds each result at the path `script_root`, the group's name, and the script's.
struct script_group {
  std::string name; ///< Unique in the definition, such as `send` or `send.if`.
  std::vector<script_use> uses;

  [[nodiscard]] bool empty() const { return uses.empty(); }
  [[nodiscard]] path path_of(const script_use& use) const {
    return {{std::string{script_root}, name, use.name}};
  }
};

/// An `if` or an `until`: a filter, or one JavaScript expression.
struct condition {
  std::optional<filter> test;
  script_group expression; ///< Empty if there is a `test`.

  bool operator==(const condition& other) const {
    return test == other.test && expression.empty() == other.expression.empty() &&
           (expression.empty() ||
            expression.uses.front().name == other.expression.uses.front().name);
  }
};

} // namespace reeve
