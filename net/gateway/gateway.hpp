#pragma once

#include "net/gateway/address_rates.hpp"
#include "net/gateway/held_texts.hpp"
#include "net/gateway/request_meter.hpp"
#include "net/gateway/workspace_shares.hpp"
#include "net/http/exchange.hpp"
#include "net/workers.hpp"
#include "runtime/kernel/engine.hpp"

#include <filesystem>

namespace reeve::api {

/// The workspace or automation that a request's key or token names, or zero. Nothing is verified.
std::uint64_t sender_of(const request& incoming);
/// Whether a request with this head may have a body of files that is too large for memory.
bool may_stream(const request& head);

/// Turns HTTP requests into messages and reads, and their results into HTTP responses.
class gateway {
public:
  gateway(engine& behind, duration least_interval, std::filesystem::path files);

  /// Never blocks.
  void handle(exchange_ptr exchange);
  /// The same for a request that is made on behalf of another, and so is not counted again.
  void relay(exchange_ptr exchange);
  /// Drops the work that has not begun. Afterwards the engine may be destroyed, and then this.
  void stop();

  /// Where to decode or reshape that many bytes of JSON. The light tier is the `quick` workers.
  [[nodiscard]] work_tier tier_for(std::size_t bytes) const;
  /// The same for a request's body. It inflates the start of a compressed one, so it is not for
  /// the server's thread.
  [[nodiscard]] work_tier tier_for(const request& incoming) const;

  engine& core;
  const duration min_interval; ///< Unless a workspace has its own.
  const std::filesystem::path sandbox_folder;
  /// One series for each route, in their order, and a last one for requests that have none.
  request_meter requests;
  /// The HTTP server takes 4,096, and has no means to tell whose they are.
  request_pool pending_requests{4096};
  /// Each holds a connection, and the HTTP server takes more than these and the pending together.
  request_pool held_requests{core.node().memory().calls * 3 / 2};
  /// Of the parsed events that runs have not taken yet.
  request_pool event_bytes{core.node().memory().event_bodies, limits::body_bytes};
  held_texts held_replies;
  address_rates page_posts;
  workers quick{4, workers::priority::normal};
  /// One sends a backup, which may take hours, and the other refuses a second.
  workers backups{2, workers::priority::low};
};

} // namespace reeve::api
