#pragma once

#include "runtime/records/ids.hpp"

#include <functional>
#include <map>
#include <memory>
#include <mutex>

namespace reeve {

/// Who wants to hear when a run changes. Safe on any thread.
class run_watchers : public std::enable_shared_from_this<run_watchers> {
public:
  /// The watch lasts as long as the handle, which may outlive this.
  std::shared_ptr<void> add(const run_id& run, std::function<void()> changed);
  void tell(const run_id& run);

private:
  std::mutex mutex_;
  std::multimap<run_id, std::function<void()>> watches_;
};

} // namespace reeve
