#pragma once

#include "runtime/kernel/operations.hpp"
#include "storage/store.hpp"

#include <mutex>
#include <thread>

namespace reeve {

/// Steps a `blob_sweep` for as long as it lives.
class blob_sweep_thread {
public:
  /// `rows` must outlive this.
  explicit blob_sweep_thread(store& rows)
      : thread_{[this, &rows](const std::stop_token& stop) { sweep_until(stop, rows); }} {}

  /// Safe on any thread.
  [[nodiscard]] blob_totals totals() const;

private:
  void sweep_until(const std::stop_token& stop, store& rows);

  mutable std::mutex mutex_;
  blob_totals totals_;
  std::jthread thread_;
};

} // namespace reeve
