#pragma once

// YAML reads `02134` as 2134. Whether that is meant depends on where the value goes, so a document
// keeps such spellings until its reader knows.

#include "runtime/definition/document.hpp"

#include <functional>
#include <set>

namespace reeve::reading {

inline constexpr std::string_view too_many_spellings_message =
    "too many numbers here are written with spare zeros or signs; write them plainly, or in quotes";

/// Notes how the number or flag at `path` is written, if JSON might not keep that. False if the
/// document has too many of them.
[[nodiscard]] bool note_spelling(document& target, const std::string& path, std::string_view text,
                                 const json::value& value);

using spelling_visitor =
    std::function<void(const std::string& path, json::value& scalar, const std::string& spelling)>;

/// Visits each number or flag with a spelling in `value`, which stands at `path` in the document.
void visit_spellings(const document& source, std::string path, json::value& value,
                     const spelling_visitor& visit);

/// Puts the scalars at those paths in quotes, so that the document means the same as JSON.
void quote_scalars(document& source, const std::set<std::string>& paths);

/// Whether a number has a leading zero or `+`, as a postcode or a phone number does.
bool looks_like_a_code(std::string_view spelling);

} // namespace reeve::reading
