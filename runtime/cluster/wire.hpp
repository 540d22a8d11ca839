#pragma once

#include "runtime/kernel/messages.hpp"
#include "runtime/kernel/operations.hpp"

/// What nodes say to each other. It travels field by field, in the order of declaration, so that a
/// node reads what an older one sends as long as fields are only ever appended. That holds for the
/// messages and reports within, too. An alternative travels as its tag, from tags.hpp.
namespace reeve {

struct node_status {
  node_report node;
  std::vector<shard_report> shards; ///< Those that it holds.
};

namespace wire {

/// Asks a node to decide a message. The reply is a `response`, or `not_here`, which means that
/// nothing was done.
struct decide {
  std::shared_ptr<message> sent; ///< Its reply function is not sent.
};
/// Asks a node to reload the leases and the workspaces. It replies `done` when it has.
struct refresh {};
/// Subscribes to a run's changes until `unwatch` or the end of the connection. The reply is `done`.
struct watch {
  run_id run;
};
struct unwatch {
  run_id run;
};
struct run_changed {
  run_id run;
};
struct run_text {
  run_id run;
  std::string step;
  std::string text;
};
struct give_status {};
struct list_actors {
  std::optional<shard_id> shard;
  std::uint64_t limit = 0;
};
struct order_actor {
  actor_address actor;
  actor_order what = actor_order::inspect;
};
/// Asks a node to close the calls that it carries for a run. The reply is `done`.
struct abort_calls {
  run_id run;
};

using request = std::variant<decide, refresh, watch, unwatch, run_changed, run_text, give_status,
                             list_actors, order_actor, abort_calls>;

/// Nobody knows whether the request arrived.
struct no_reply {};
struct done {};
struct not_here {};
/// The sender is a newer Reeve. Nothing was done.
struct not_understood {};

using reply = std::variant<no_reply, done, not_here, not_understood, response, node_status,
                           std::vector<actor_report>, actor_inspection>;

struct frame {
  std::uint64_t number = 0; ///< Pairs a reply with its request. Zero if none is wanted.
  bool is_reply = false;
  /// None if this binary cannot read it.
  std::optional<std::variant<request, reply>> body;
};

std::string to_bytes(std::uint64_t number, const request& asked);
std::string to_bytes(std::uint64_t number, const reply& given);
frame from_bytes(std::string_view bytes);

} // namespace wire
} // namespace reeve
