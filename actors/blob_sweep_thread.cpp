#include "actors/blob_sweep_thread.hpp"

#include "actors/blob_sweep.hpp"

#include <pthread.h>
#include <spdlog/spdlog.h>

#include <condition_variable>
#include <utility>

namespace reeve {

blob_totals blob_sweep_thread::totals() const {
  const std::lock_guard lock{mutex_};
  return totals_;
}

void blob_sweep_thread::sweep_until(const std::stop_token& stop, store& rows) {
  pthread_setname_np(pthread_self(), "reeve-sweep");
  blob_sweep sweep{rows};
  std::condition_variable_any sleep;
  bool is_failing = false;
  std::unique_lock lock{mutex_};
  while (!sleep.wait_for(lock, stop, blob_sweep::between_steps,
                         [&] { return stop.stop_requested(); })) {
    lock.unlock();
    try {
      sweep.step(std::chrono::time_point_cast<duration>(std::chrono::system_clock::now()));
      is_failing = false;
    } catch (const std::exception& failure) {
      if (!std::exchange(is_failing, true))
        spdlog::warn("unused blobs stay for now: {}", failure.what());
    }
    lock.lock();
    totals_ = sweep.totals();
  }
}

} // namespace reeve
