#pragma once

#include "runtime/base/vault.hpp"
#include "runtime/kernel/node.hpp"
#include "storage/store.hpp"
#include "tools/reeve/server/serve.hpp"

/// Finding the master key, the store and the files that the options name.
namespace reeve {

/// From `REEVE_MASTER_KEY`, or else `DATA/master.key`.
result<vault> find_vault(const serve_options& options);
/// The same, but a new embedded store gets a new key.
result<vault> find_or_make_vault(const serve_options& options);

/// PostgreSQL if the options name it, or else `DATA/store`. Makes the store if there is none.
result<std::unique_ptr<store>> open_store(const serve_options& options, const vault& sealer);

/// The folder that holds the Library and the sandboxes' directories.
std::filesystem::path files_folder(const serve_options& options);
/// Has the node measure the disks of its store and its files. That of PostgreSQL cannot be
/// measured.
void gauge_disks(node_context& node, const serve_options& options);
/// For a store in PostgreSQL: refuses a folder other than the one that its nodes share.
/// Throws `store_failure`.
std::optional<fault> check_files_folder(const serve_options& options);

/// The name of the node that this data folder belongs to.
result<std::string> node_id(const serve_options& options);
std::string host_name();

} // namespace reeve
