#pragma once

#include "runtime/expression/filter.hpp"

#include <memory>
#include <string>
#include <vector>

namespace re2 {
class RE2;
}

namespace reeve {

class folded_pattern;

/// A parsed filter. `true` is an `all_of` with no children, and `false` an `any_of` with none.
struct filter::node {
  enum class operation {
    all_of,
    any_of,
    negation,
    exists,
    equal,
    not_equal,
    less,
    at_most,
    greater,
    at_least,
    contains,
    starts_with,
    ends_with,
    matches,
    in,
  };

  operation kind = operation::all_of;
  std::vector<node> children;

  /// The rest belongs to tests.
  path subject;
  json::value literal;
  std::shared_ptr<const re2::RE2> pattern;
  std::shared_ptr<const folded_pattern> folded;
  /// As the user wrote it, shortened.
  std::string source;

  [[nodiscard]] bool is_test() const { return kind >= operation::exists; }
  [[nodiscard]] bool is_ordering() const {
    return kind >= operation::less && kind <= operation::at_least;
  }
  static const node* root_of(const filter& whole) { return whole.root_.get(); }
};

} // namespace reeve
