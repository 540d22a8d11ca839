#include "tools/reeve/server/opening.hpp"

#include "actors/entropy.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/base/text.hpp"
#include "storage/file_system.hpp"
#include "storage/postgres_leases.hpp"
#include "storage/postgres_store.hpp"
#include "storage/rocksdb_store.hpp"
#include "tools/reeve/server/data_folder.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <limits>

namespace reeve {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t master_key_bytes = 32;

result<vault> to_vault(std::string_view text, const std::string& source) {
  const auto key = from_base64(text);
  if (!key || key->size() != master_key_bytes)
    return fault{fmt::format("{} must hold 32 bytes in base64", source)};
  return vault{*key};
}

result<vault> vault_in(const fs::path& file) {
  const auto text =
      keep_secret_file(file, [] { return to_base64(random_bytes(master_key_bytes)); });
  if (!text)
    return text.error();
  return to_vault(*text, file.string());
}

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

} // namespace

result<vault> find_vault(const serve_options& options) {
  const auto file = options.data / "master.key";
  if (!options.master_key.empty())
    return to_vault(options.master_key, "REEVE_MASTER_KEY");
  if (is_there(file))
    return vault_in(file);
  if (!options.store.empty())
    return fault{"a store in PostgreSQL needs its master key in REEVE_MASTER_KEY; for a new store, "
                 "`openssl rand -base64 32` makes one"};
  return fault{fmt::format("{} is missing, and the store's secrets cannot be read without it; put "
                           "it back, or give it as REEVE_MASTER_KEY",
                           file.string())};
}

result<vault> find_or_make_vault(const serve_options& options) {
  const bool is_new = options.store.empty() && !is_there(options.data / "store");
  return is_new && options.master_key.empty() ? vault_in(options.data / "master.key")
                                              : find_vault(options);
}

result<std::unique_ptr<store>> open_store(const serve_options& options, const vault& sealer) {
  // Only `reeve serve` has a memory limit.
  const auto memory = options.memory.limit == 0 ? std::numeric_limits<std::size_t>::max()
                                                : options.memory.store_caches;
  return options.store.empty()
             ? open_rocksdb_store(options.data / "store", sealer.key_name(), memory)
             : open_postgres_store(options.store, sealer.key_name(), memory);
}

fs::path files_folder(const serve_options& options) {
  return options.files.empty() ? options.data / "sandbox" : options.files;
}

void gauge_disks(node_context& node, const serve_options& options) {
  const auto files = files_folder(options);
  const auto rows = options.data / "store";
  if (options.store.empty())
    node.store_disk().measure_with([rows] { return space_at(rows); });
  if (!options.store.empty() || !on_same_file_system(rows, files))
    node.set_files_disk_apart().measure_with([files] { return space_at(files); });
}

std::optional<fault> check_files_folder(const serve_options& options) {
  const auto folder = files_folder(options);
  const auto file = folder / "cluster.id";
  postgres_leases leases{options.store};
  const auto wanted = leases.files_mark({});
  // A node without --files is alone, and its folder is its own.
  if (wanted.empty() && options.files.empty())
    return std::nullopt;
  std::string found;
  if (wanted.empty() || is_there(file)) {
    if (auto failure = make_private_folder_at(folder))
      return failure;
    auto mark = keep_secret_file(file, [] { return to_hex(random_bytes(8)); });
    if (!mark)
      return mark.error();
    found = *std::move(mark);
  }
  if (const auto mark = leases.files_mark(found); mark != found)
    return fault{fmt::format("{} is not this store's shared folder, whose cluster.id says {}; "
                             "mount that one, and name it with --files",
                             folder.string(), mark)};
  return std::nullopt;
}

result<std::string> node_id(const serve_options& options) {
  return keep_secret_file(options.data / "node.id", [] {
    const auto host = host_name().substr(0, 24);
    return fmt::format("{}-{}", host.substr(0, host.find('.')), to_hex(random_bytes(3)));
  });
}

std::string host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

} // namespace reeve
