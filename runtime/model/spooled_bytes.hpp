#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

namespace reeve {

/// A large reply that waits for its decision: in a file, unless there is memory to spare. It never
/// changes, and is safe on any thread.
class spooled_bytes {
public:
  virtual ~spooled_bytes() = default;

  [[nodiscard]] virtual std::size_t size() const = 0;
  /// It may wait for the disk, and tells the thread's `work_meter` so. Throws if the disk fails.
  [[nodiscard]] virtual std::string read() const = 0;
  /// The same with little memory.
  virtual void read_in_pieces(const std::function<void(std::string_view)>& take) const {
    take(read());
  }
};

using spooled_ptr = std::shared_ptr<const spooled_bytes>;

} // namespace reeve
