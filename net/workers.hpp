#pragma once

#include <functional>
#include <memory>

namespace reeve {

/// Threads for work that may not run on the server's or on libcurl's: reading the store, and
/// decoding bodies.
class workers {
public:
  enum class priority { normal, low };

  workers(std::size_t count, priority urgency);
  ~workers();

  /// Safe on any thread. After `stop` the work never runs.
  void post(std::function<void()> work);
  void stop();

private:
  struct pool;
  std::unique_ptr<pool> pool_;
};

} // namespace reeve
