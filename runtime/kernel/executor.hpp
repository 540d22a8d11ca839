#pragma once

#include "runtime/model/call.hpp"
#include "runtime/model/file.hpp"
#include "runtime/policy/permit.hpp"

#include <functional>
#include <string>

namespace reeve {

/// Both run on the executor's own thread, and must not block.
struct call_listener {
  /// Runs exactly once, and last.
  std::function<void(call_outcome)> done;
  /// If set, gets a model's answer piece by piece, each of them whole UTF-8.
  std::function<void(std::string_view)> text;
  /// Holds the files that the call sends, and takes those that it brings back.
  file_store files;
  /// Sets that many bytes aside on the Libraries' disk while the result lives. Throws `no_room`.
  std::function<std::shared_ptr<void>(std::uint64_t)> claim_library_room;
};

/// Carries out calls. Every method is safe on any thread and returns at once, and requests are
/// taken in the order they were made.
class executor {
public:
  virtual ~executor() = default;

  /// Makes one attempt. It follows no redirect: where one leads must pass the gate first.
  virtual void execute(std::string group, permit allowed, call_listener listener) = 0;

  /// Closes the group's calls. Each ends as `aborted`, or as `not_sent` if it had not left.
  virtual void abort(std::string group) = 0;

  /// Erases a sandbox's working directory, in the background.
  virtual void discard(const std::string& /*directory*/) {}
};

} // namespace reeve
