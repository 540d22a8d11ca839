#pragma once

#include "runtime/base/work.hpp"
#include "runtime/kernel/node.hpp"
#include "runtime/policy/fair_queue.hpp"

#include <array>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

namespace reeve {

/// Threads of low priority for the medium and the large tier. Their number, times what each may
/// use, bounds the memory of all such work. They start when first needed. Safe on any thread.
class heavy_threads {
public:
  /// `node` must outlive this.
  explicit heavy_threads(node_context& node);
  ~heavy_threads() { stop(); }

  void post(work_tier tier, const work_owner& owner, std::function<void()> work);
  /// Waits for the work that has begun. All other work is dropped, also what is posted later.
  void stop();

private:
  struct pool {
    heavy_load* load = nullptr; ///< The node's figures for this tier.
    std::size_t most_threads = 0;
    std::size_t most_for_workspace = 0;
    std::size_t idle = 0;
    fair_queue<std::function<void()>> queue;
    std::map<workspace_id, std::size_t> at_work;
    std::condition_variable has_work;
  };

  void work_until_stopped(pool& own);
  /// False if there was nothing that may run now.
  bool run_next(pool& own, std::unique_lock<std::mutex>& lock);
  /// Waits a while for work, and if none comes gives back the memory that is no longer in use.
  void wait_and_tidy(pool& own, std::unique_lock<std::mutex>& lock);
  void make_room();

  node_context* node_;
  std::mutex mutex_;
  pool medium_;
  pool large_;
  bool is_stopped_ = false;
  bool needs_tidying_ = false;
  std::chrono::steady_clock::time_point last_tidied_;
  std::vector<std::jthread> threads_;
  std::map<const pool*, std::size_t> started_;
};

} // namespace reeve
