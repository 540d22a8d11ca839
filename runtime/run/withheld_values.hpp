#pragma once

#include "runtime/records/step.hpp"

#include <array>

/// A retry that may not use a sealed value keeps it behind a mark, for a later retry that may.
namespace reeve {

inline bool is_withheld(std::string_view sealed) {
  return sealed.starts_with(withheld_seal);
}

/// Gives the sealed value, or nothing if there is only the mark.
inline large_text without_mark(const large_text& sealed) {
  return is_withheld(sealed.head()) ? sealed.without_first(withheld_seal.size()) : sealed;
}

inline void set_withheld(step_record& step, bool withheld) {
  const auto marked = [withheld](const large_text& sealed) {
    auto bare = without_mark(sealed);
    if (bare.empty())
      return sealed;
    return withheld ? large_text::join(std::array<large_text, 2>{std::string{withheld_seal}, bare})
                    : bare;
  };
  step.sealed_output = marked(step.sealed_output);
  step.sealed_comment = marked(step.sealed_comment).head();
  step.sealed_inputs = marked(step.sealed_inputs).head();
  step.is_withholding = withheld;
}

} // namespace reeve
