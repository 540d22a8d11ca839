#pragma once

#include "net/gateway/workers.hpp"
#include "net/http/exchange.hpp"
#include "runtime/engine/engine.hpp"

namespace reeve::api {

/// Turns requests into messages and reads, and their answers into replies.
class gateway {
public:
  gateway(engine& behind, duration least_interval) : core(behind), min_interval(least_interval) {}

  /// Never blocks.
  void handle(exchange_ptr line);
  /// Drops the work that has not begun. Afterwards the engine may be destroyed, and then this.
  void stop();

  engine& core;
  const duration min_interval;
  workers quick{4, workers::priority::normal};
  /// For large bodies, so that they hold up only each other.
  workers heavy{2, workers::priority::low};
};

} // namespace reeve::api
