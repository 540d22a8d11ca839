#pragma once

#include "runtime/base/vault.hpp"
#include "runtime/definition/document.hpp"
#include "runtime/records/workspace.hpp"
#include "runtime/rows/codec.hpp"

/// What saving a definition has in common, whatever its kind.
namespace reeve {

struct turn;
struct save_request;

/// Holds `If-Match` against the current version, which is zero if there is none, and refuses the
/// request if it fails.
[[nodiscard]] bool check_if_match(turn& now, std::string_view if_match, std::uint32_t version);

/// The version that a PUT leads to: `current` itself if nothing changed. None if it was refused.
std::optional<saved_definition> next_version(turn& now, const save_request& save,
                                             const saved_definition* current);

/// Both throw `unreadable_row`. The document can give its credentials in the clear.
document stored_document(const saved_definition& saved, const vault& sealer);

template <class Definition>
checked<Definition> stored_definition(result<checked<Definition>, findings> read) {
  if (!read)
    throw unreadable_row{"a stored definition cannot be read: " + read.error().front().message};
  return *std::move(read);
}

} // namespace reeve
