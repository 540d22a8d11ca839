#pragma once

#include "runtime/expression/path.hpp"

#include <span>

/// Looks at JavaScript without running it, so that a worker is sent only what a script can read.
namespace reeve {

/// The length of the expression that opens `text`, up to the first `}}` outside its own braces and
/// strings. None if there is no such end.
std::optional<std::size_t> length_of_expression(std::string_view text);

/// One mention of a variable, with the members that are written out after it. The script can reach
/// nothing else through that mention.
struct script_mention {
  path read;
  bool has_fallback = false; ///< `??` or `||` follows it.
  bool is_data = false;      ///< It is indexed, spread, looped over, or given a name.
};

struct script_outline {
  std::vector<script_mention> mentions;
  /// The variables that stand alone somewhere. The script may declare such a name itself.
  std::vector<std::string> alone;
  bool may_read_clock = false;
  std::vector<std::string> piped_into; ///< The names that follow a single `|`.
};

/// If it cannot tell what the script reads, it gives each of `variables` as a whole.
script_outline outline_of(std::string_view source, std::span<const std::string_view> variables);

} // namespace reeve
