#pragma once

#include "actors/services.hpp"

#include <atomic>

namespace reeve {

/// Makes a decision, and checks that its batch can be stored.
void decide_and_check(context& ctx, const message& sent, std::size_t longest_key);

/// A decision that is too much for an actor's thread. It runs on a heavy thread, waits for its rows
/// and blobs there, and stores the blobs that it makes. It shares only the message with its actor,
/// which can therefore abandon it and go on.
class heavy_decision {
public:
  /// How it ended, if not with `decided`.
  struct interrupted {};
  struct over_limit {
    std::string reason;
  };
  struct failed {
    std::string reason;
    bool lacks_blob = false;
  };
  struct decided {};
  using ending =
      std::variant<interrupted, decided, needs_tier, missing_rows, no_room, over_limit, failed>;

  /// Without a time, the decision takes the one at which it gets its thread.
  heavy_decision(services& around, std::shared_ptr<const message> sent, run_memo kept,
                 fetched_rows scanned, std::optional<instant> time)
      : memo(std::move(kept)), began(time), around_(&around), sent_(std::move(sent)),
        scanned_(std::move(scanned)) {}

  /// Blocks. Only `abandon` may be called meanwhile.
  void run(work_tier tier);
  void abandon() { abandoned_ = true; }

  run_memo memo;
  std::optional<instant> began;
  std::optional<disk_shortage> shortage;
  ending end;
  std::optional<context> ctx; ///< Set if it was decided.

private:
  ending decide_and_store(work_tier tier, const shard_lease& held);
  /// Throws `no_room`.
  void store_new_blobs(context& decision);

  services* around_;
  std::shared_ptr<const message> sent_;
  fetched_rows scanned_;
  std::atomic<bool> abandoned_{false};
};

} // namespace reeve
