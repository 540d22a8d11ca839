#include "runtime/kernel/node.hpp"

namespace reeve {

script_runner& node_context::scripts() {
  if (scripts_ == nullptr)
    throw std::logic_error{"this node cannot run JavaScript"};
  return *scripts_;
}

std::shared_ptr<const workspace_cache> node_context::workspaces() const {
  const std::lock_guard lock{mutex_};
  return workspaces_;
}

void node_context::learn(const write_batch& committed) {
  auto next = std::make_shared<workspace_cache>(*workspaces());
  next->learn(committed, sealer_);
  const std::lock_guard lock{mutex_};
  workspaces_ = std::move(next);
}

} // namespace reeve
