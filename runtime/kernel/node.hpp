#pragma once

#include "runtime/base/limits.hpp"
#include "runtime/base/vault.hpp"
#include "runtime/cache/definition_cache.hpp"
#include "runtime/cache/value_cache.hpp"
#include "runtime/cache/workspace_cache.hpp"
#include "runtime/kernel/carried_epochs.hpp"
#include "runtime/kernel/disk_gauge.hpp"
#include "runtime/policy/call_pools.hpp"
#include "runtime/policy/memory_shares.hpp"

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>

namespace reeve {

class script_runner;

struct node_limits {
  memory_shares memory = shares_of(4096 * limits::megabyte, 2);
  std::size_t least_blob_bytes = limits::least_blob_bytes;
};

/// The decisions and requests of one tier of heavy work.
struct heavy_load {
  std::atomic<std::size_t> waiting{0};
  std::atomic<std::size_t> at_work{0};
};

/// The settings and caches that all decisions on one node share. Safe on any thread.
class node_context {
public:
  node_context(vault sealer, std::string public_url, const step_table& kinds,
               const node_limits& bounds = {})
      : sealer_(std::move(sealer)), public_url_(std::move(public_url)),
        definitions_(sealer_, kinds, bounds.memory.definitions), limits_(bounds),
        values_(bounds.memory.parsed_values) {}

  [[nodiscard]] const vault& sealer() const { return sealer_; }
  /// Without a trailing slash.
  [[nodiscard]] const std::string& public_url() const { return public_url_; }
  definition_cache& definitions() { return definitions_; }
  call_pools& calls() { return *calls_; }
  value_cache& values() { return values_; }
  /// Call it before any other thread has this. The runner must outlive the node's work.
  void run_scripts_on(script_runner& runner) { scripts_ = &runner; }
  [[nodiscard]] bool can_run_scripts() const { return scripts_ != nullptr; }
  script_runner& scripts();
  carried_epochs& carried() { return carried_; }
  [[nodiscard]] const memory_shares& memory() const { return limits_.memory; }
  [[nodiscard]] std::size_t least_blob_bytes() const { return limits_.least_blob_bytes; }

  disk_gauge& store_disk() { return store_disk_; }
  /// That of the Libraries and working directories. It is the store's, unless it was set apart.
  disk_gauge& files_disk() { return files_disk_ ? *files_disk_ : store_disk_; }
  /// Call it before any other thread has this.
  disk_gauge& set_files_disk_apart() { return files_disk_.emplace(); }

  /// Never changes; ask again for a newer one.
  [[nodiscard]] std::shared_ptr<const workspace_cache> workspaces() const;
  /// Takes in workspace rows once they are durable. One thread at a time may call this.
  void learn(const write_batch& committed);

  /// Safe mode: runs take no step and no timer fires. Set it before any shard is taken.
  bool is_safe = false;
  /// The sum of `run_memo::bytes` over all actors.
  std::atomic<std::size_t> memo_bytes{0};
  /// How often a decision has been handed to a heavy thread.
  std::atomic<std::uint64_t> heavy_decisions{0};
  heavy_load medium_load;
  heavy_load large_load;

private:
  vault sealer_;
  std::string public_url_;
  definition_cache definitions_;
  node_limits limits_;
  value_cache values_;
  /// The other quarter is for replies.
  std::shared_ptr<call_pools> calls_ =
      std::make_shared<call_pools>(limits_.memory.calls, limits_.memory.call_bodies / 4 * 3);
  script_runner* scripts_ = nullptr;
  carried_epochs carried_;
  disk_gauge store_disk_;
  std::optional<disk_gauge> files_disk_;
  mutable std::mutex mutex_;
  std::shared_ptr<const workspace_cache> workspaces_ = std::make_shared<workspace_cache>();
};

} // namespace reeve
