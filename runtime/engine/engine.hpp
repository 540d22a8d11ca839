#pragma once

#include "runtime/engine/messages.hpp"
#include "runtime/engine/node.hpp"

namespace reeve {

/// What the gateway knows of the actors and the store. Safe on any thread.
class engine {
public:
  virtual ~engine() = default;

  /// Returns at once. Messages from one thread to one actor keep their order.
  virtual void send(message sent) = 0;

  [[nodiscard]] virtual instant now() const = 0;

  /// Whether to turn new work away for now.
  [[nodiscard]] virtual bool overloaded() const = 0;

  /// Durable rows only. Reads block, and throw if the store fails.
  virtual row_source& rows() = 0;

  virtual node_context& node() = 0;

  /// Until the handle is dropped, calls `changed` after each commit that touches the run, on any
  /// thread. It must not block, and may come once more while the handle is being dropped.
  [[nodiscard]] virtual std::shared_ptr<void> watch(const run_id& run,
                                                    std::function<void()> changed) = 0;
};

} // namespace reeve
