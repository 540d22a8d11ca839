#pragma once

#include <cstddef>

namespace reeve {

/// How a node divides its memory limit, in bytes. Whatever grows with users' data has a share.
struct memory_shares {
  std::size_t limit = 0;
  std::size_t large_work = 0;     ///< For each decision or request in the large tier.
  std::size_t medium_work = 0;    ///< For each in the medium tier.
  std::size_t parsed_values = 0;  ///< The `value_cache`.
  std::size_t definitions = 0;    ///< The `definition_cache`.
  std::size_t run_memos = 0;      ///< What all runs' actors keep between decisions.
  std::size_t request_bodies = 0; ///< Of the requests that the gateway is reading or handling.
  std::size_t call_bodies = 0;    ///< The requests and replies of calls in flight.
  std::size_t event_bodies = 0;   ///< Events on their way to runs.
  std::size_t held_replies = 0;   ///< Values that were decoded for replies, while clients read.
  std::size_t pending_writes = 0; ///< Batches in the journal.
  std::size_t store_caches = 0;   ///< The store's caches and write buffers.

  std::size_t calls = 0; ///< How many may be in flight.

  // These two count threads.
  std::size_t large_threads = 0;
  std::size_t medium_threads = 0;
};

memory_shares shares_of(std::size_t limit, std::size_t cores);

} // namespace reeve
