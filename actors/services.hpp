#pragma once

#include "runtime/engine/turn.hpp"

namespace reeve {

/// What actors ask of the engine around them. Every method is safe on any thread and returns at
/// once; results come on other threads.
class services {
public:
  virtual ~services() = default;

  [[nodiscard]] virtual instant now() const = 0;
  [[nodiscard]] virtual tenure hold_on(shard_id shard) const = 0;
  virtual node_context& node() = 0;
  virtual void send(message sent) = 0;

  /// Sees writes that are not yet durable.
  [[nodiscard]] virtual const transaction::peek_function& peek() const = 0;
  /// Slow reads, which see every batch submitted so far. If the store fails, the node ends.
  virtual void read(shard_id shard, missing_rows wanted,
                    std::function<void(fetched_rows)> done) = 0;

  /// Commits a decision's batch, then carries out its effects, then replies. Every message that
  /// was sent ends in exactly one call of this.
  virtual void conclude(const tenure& held, write_batch changes, std::vector<effect> effects,
                        answer given, std::function<void(answer)> reply) = 0;
};

} // namespace reeve
