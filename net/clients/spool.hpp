#pragma once

#include "runtime/base/result.hpp"
#include "runtime/model/call.hpp"

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>

namespace reeve {

struct spool_options {
  std::filesystem::path folder;
  std::size_t memory_bytes = 0; ///< For all replies together.
  /// Whether the process is near its memory limit.
  std::function<bool()> is_memory_short = [] { return false; };
};

/// A reply that is still arriving. Once it is shared, nothing more may be appended.
class growing_reply : public spooled_bytes {
public:
  /// A fault says why the disk does not take it, when memory does not either.
  [[nodiscard]] virtual std::optional<fault> append(std::string_view bytes) = 0;
};

/// Where replies wait for their decisions, so that no transfer has to be paused, which makes
/// servers hang up. A reply is kept in memory if it is modest and there is room, and otherwise in a
/// file without a name, under a key that only this process has. Safe on any thread.
class spool {
public:
  static std::shared_ptr<spool> make(spool_options options);
  virtual ~spool() = default;

  [[nodiscard]] virtual std::shared_ptr<growing_reply> open() = 0;
  [[nodiscard]] virtual bool is_memory_short() const = 0;
};

/// As `unspooled`, for a client that reads the body itself. It never throws.
result<http_response, call_failure> with_body(result<http_response, call_failure> outcome);

} // namespace reeve
