#pragma once

#include "runtime/base/vault.hpp"
#include "runtime/rows/large_text.hpp"

#include <span>

/// The true value of an output that has a hidden part. It is sealed JSON, or for a list that is too
/// large to seal at once, its elements one after another, each sealed if it hides anything.
namespace reeve {

/// Each element is JSON, or a sealed output.
large_text list_of_sealed(std::span<const large_text> elements);

/// Gives JSON. Throws `unreadable_row`.
std::string open_output(std::string_view sealed, const vault& sealer);

} // namespace reeve
