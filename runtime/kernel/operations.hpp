#pragma once

#include "runtime/base/result.hpp"
#include "runtime/model/ids.hpp"
#include "runtime/rows/row_visitor.hpp"

#include "runtime/base/response_code.hpp"
#include <functional>
#include <optional>
#include <variant>

/// What the operator can see of the nodes and their actors, and do to them.
namespace reeve {

class outcome_counts;

/// An automation, a run, a workspace, a watcher, a shard's event dispatcher or a ledger.
using actor_address =
    std::variant<home_id, run_id, workspace_id, automation_id, shard_id, ledger_id>;

shard_id shard_of(const actor_address& actor);

struct traffic {
  std::uint64_t mailbox = 0;  ///< Messages that wait for their decision.
  std::uint64_t messages = 0; ///< Decided so far.
  std::uint64_t per_second = 0;
};

enum class actor_state : std::uint8_t { passive, idle, deciding, reading, calling };

struct actor_report {
  actor_address address;
  std::string node;
  actor_state state = actor_state::passive;
  traffic load;
  instant since;
};

enum class shard_state : std::uint8_t { serving, draining, unowned, unreachable };

struct shard_report {
  shard_id shard = 0;
  std::string node; ///< Empty if it is unowned.
  std::uint64_t epoch = 0;
  shard_state state = shard_state::unowned;
  std::uint64_t actors = 0;
  std::uint64_t calls = 0;
  traffic load;
};

enum class node_state : std::uint8_t { ready, draining, drained, unreachable, safe };

struct node_report {
  std::string id;
  std::string address; ///< Where other nodes reach it; empty without a cluster.
  std::string url;
  std::string version;
  node_state state = node_state::unreachable;
  bool self = false;
  instant started_at;
  std::uint64_t shards = 0;
  std::uint64_t actors = 0;
  std::uint64_t calls = 0;
  traffic load;
  std::uint64_t memory_bytes = 0;

  // Counted since the node started.
  std::uint64_t commits = 0; ///< Synced writes, each of many batches.
  std::uint64_t batches = 0;
  std::uint64_t committed_bytes = 0;
  duration commit_time{};
  std::uint64_t calls_started = 0;
  std::uint64_t failed_decisions = 0;
  std::uint64_t forwarded = 0; ///< Messages sent to other nodes.
  std::uint64_t shards_lost = 0;
};

/// Work waits on this node, and none of it has finished for a long time.
struct stall {
  std::string reason;
  bool needs_restart = true; ///< False if the node may only be waiting for PostgreSQL.
};

struct blob_totals {
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;
};

struct survey {
  std::vector<node_report> nodes;
  std::vector<shard_report> shards; ///< All of them, in order.
};

/// One decision of an actor that is being traced.
struct traced_message {
  std::uint64_t number = 0;
  instant time;
  std::string message; ///< Its kind, and none of its data.
  response_code code = response_code::ok;
  std::uint64_t rows = 0;
  std::uint64_t bytes = 0;
  std::vector<std::string> effects;
  duration took{};
};

enum class actor_order : std::uint8_t {
  inspect,
  trace,     ///< Also records its decisions for the next 30 s.
  passivate, ///< Unloads the actor, if no message waits for it.
  restart,   ///< Drops what it keeps in memory; a run also looks at its steps again.
};

struct actor_inspection {
  /// 409 if it is too busy to passivate, and 503 if its shard's owner did not respond.
  response_code code = response_code::ok;
  actor_report actor;
  std::vector<traced_message> trace; ///< The latest few hundred, oldest first.
};

/// Safe on any thread. Unless it says that it blocks, a method returns at once; `done` then runs
/// once, on any thread, within a few seconds, and must not block.
class operations {
public:
  virtual ~operations() = default;

  /// Whether this node holds its lease, knows the workspaces as they are, and is not draining.
  [[nodiscard]] virtual bool is_ready() const = 0;
  /// Whether this node holds its lease and knows the workspaces as they are. If not, no request may
  /// be served from memory.
  [[nodiscard]] virtual bool is_current() const = 0;

  /// These three are of this node alone.
  [[nodiscard]] virtual std::optional<stall> find_stall() const = 0;
  virtual node_report own_report() = 0;
  [[nodiscard]] virtual const outcome_counts& outcomes() const = 0;

  virtual void take_survey(std::function<void(survey)> done) = 0;
  /// Lists the live actors of all nodes that respond: the busiest `limit` of each shard.
  virtual void list_actors(std::optional<shard_id> shard, std::size_t limit,
                           std::function<void(std::vector<actor_report>)> done) = 0;
  virtual void order(const actor_address& actor, actor_order what,
                     std::function<void(actor_inspection)> done) = 0;

  /// Has a node give its shards away, or take its share again. `done` gets 200, 404 for an unknown
  /// node, 409 for the last ready one, or 503.
  virtual void set_draining(const std::string& node, bool draining,
                            std::function<void(response_code code)> done) = 0;

  /// Visits every row of every shard as it stood at one moment, and then their blobs. Blocks, and
  /// passes on what a visitor or the store throws.
  virtual void dump(const row_visitor& visit, const blob_visitor& visit_blob) = 0;
  /// Of the whole store, as this node last counted them.
  [[nodiscard]] virtual blob_totals stored_blobs() const = 0;
};

} // namespace reeve
