#pragma once

#include "runtime/base/vault.hpp"
#include "runtime/definition/document.hpp"
#include "runtime/records/workspace.hpp"
#include "runtime/rows/codec.hpp"

/// What saving a definition has in common, whatever its kind.
namespace reeve {

struct turn;
struct save_request;

/// What an `ETag` holds. It is never taken for a version's number, and differs between a deleted
/// definition and a new one of its name.
std::uint64_t tag_of(const saved_definition& saved);
/// Of its settings, and not of what it has spent.
std::uint64_t tag_of(const workspace_record& workspace);

/// These hold `If-Match` against what is stored, and refuse the request if it fails. A definition
/// also goes by its version's number, which is zero if there is none.
[[nodiscard]] bool check_if_match(turn& now, std::string_view if_match,
                                  const saved_definition& current);
[[nodiscard]] bool check_if_match(turn& now, std::string_view if_match,
                                  const workspace_record& current);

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
