#pragma once

#include "runtime/base/result.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

namespace re2 {
class RE2;
}

/// Users' regular expressions, compiled and matched in bounded memory.
namespace reeve {

using shared_pattern = std::shared_ptr<const re2::RE2>;

/// The fault's message is RE2's own, or says that the pattern is too large.
result<shared_pattern> compile_pattern(std::string_view text);
/// For a pattern that has passed `compile_pattern`, or is made of a definition's literals.
shared_pattern compile_in_any_case(std::string_view text);

/// Adds up about how much memory the patterns keep that its thread compiles while it lives.
class pattern_tally {
public:
  /// A definition that is being saved has a limit, past which `compile_pattern` fails. One that is
  /// stored has none.
  enum class source : std::uint8_t { being_saved, stored };

  explicit pattern_tally(source counted);
  ~pattern_tally();
  pattern_tally(const pattern_tally&) = delete;
  pattern_tally& operator=(const pattern_tally&) = delete;

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

private:
  friend result<shared_pattern> compile_pattern(std::string_view text);

  source source_;
  pattern_tally* outer_;
  std::size_t bytes_ = 0;
};

/// Whether the pattern is found in the text. It reports its work first.
bool finds_pattern(const re2::RE2& pattern, std::string_view text);

} // namespace reeve
