#pragma once

#include "runtime/base/vault.hpp"
#include "runtime/definition/document.hpp"
#include "runtime/definition/settings.hpp"
#include "runtime/records/workspace.hpp"
#include "runtime/rows/codec.hpp"

/// Turns a stored definition back into what its reader takes.
namespace reeve {

/// What an `ETag` holds. It is never taken for a version's number, and differs between a deleted
/// definition and a new one of its name.
std::uint64_t tag_of(const saved_definition& saved);
/// The tag depends on the workspace's settings, and not on what it has spent.
std::uint64_t tag_of(const workspace_record& workspace);

credential_texts open_credentials(const saved_definition& saved, const vault& sealer);

/// The secret part of a connector's `events_url`. It follows from the master key, so is not stored.
std::string events_token(const resource_record& connector, const vault& sealer);

/// For `workspace_record::settings`.
workspace_settings read_stored_settings(std::string_view stored);

/// Both throw `unreadable_row`. The document can give its credentials in the clear.
document stored_document(const saved_definition& saved, const vault& sealer);

template <class Definition>
checked<Definition> stored_definition(result<checked<Definition>, diagnostics> read) {
  if (!read)
    throw unreadable_row{"a stored definition cannot be read: " + read.error().front().message};
  return *std::move(read);
}

} // namespace reeve
