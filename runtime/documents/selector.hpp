#pragma once

#include "runtime/base/result.hpp"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// CSS selectors. Debian has no library for them that works on a tree of another's making.
namespace reeve::documents {

struct selector_step;
/// Such as `ul > li.new`, from left to right.
using selector_chain = std::vector<selector_step>;
/// The parts between commas.
using selector = std::vector<selector_chain>;

struct selector_test {
  enum class kind : std::uint8_t {
    tag,
    attribute,
    position,
    any_of,
    none_of,
    has,
    contains,
    empty,
    root,
    origin, ///< `:scope`
  };

  kind what = kind::tag;
  std::string name;
  std::string value;
  char comparison = 0; ///< For an attribute: one of `=~|^$*`, or zero if it only has to be there.
  bool ignores_case = false;
  /// For a position, which is `every * n + offset` among the element's siblings.
  std::int64_t every = 0;
  std::int64_t offset = 1;
  bool counts_from_end = false;
  bool counts_own_type = false;
  selector inner;
};

struct selector_step {
  /// How it stands to the step before it: one of ` >+~`. Only a first step may have zero. If that
  /// has one, it stands so to the element in which the search began.
  char combinator = 0;
  std::vector<selector_test> tests;
};

result<selector> parse_selector(std::string_view text);

} // namespace reeve::documents
