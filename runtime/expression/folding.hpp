#pragma once

#include "runtime/expression/filter_node.hpp"

#include <mutex>

/// Comparing text without regard to letter case, in any script, or to the blanks round it.
namespace reeve {

/// Without Unicode's spaces, control characters and invisible characters at either end.
std::string_view trim_blanks(std::string_view text);
bool same_when_folded(std::string_view left, std::string_view right);

/// A test of text in any letter case. Its pattern is compiled on first use, on any thread.
class folded_pattern {
public:
  /// Whether the trimmed text passes `test`, which is always the same. `!=` is taken as `==`.
  [[nodiscard]] bool accepts(const filter::node& test, std::string_view text) const;

private:
  mutable std::once_flag compiled_;
  mutable std::shared_ptr<const re2::RE2> pattern_;
};

} // namespace reeve
