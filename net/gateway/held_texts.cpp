#include "net/gateway/held_texts.hpp"

namespace reeve::api {

held_texts::ticket held_texts::hold(large_text text) {
  auto bytes = text.row_size();
  auto made = std::make_shared<large_text>(std::move(text));
  const std::lock_guard lock{mutex_};
  for (auto at = newest_first_.begin(); at != newest_first_.end();) {
    const auto held = at->lock();
    if (held && bytes + held->row_size() <= most_bytes_) {
      bytes += held->row_size();
      ++at;
      continue;
    }
    if (held)
      *held = {};
    at = newest_first_.erase(at);
  }
  newest_first_.push_front(made);
  return made;
}

large_text held_texts::find(const ticket& held) const {
  const std::lock_guard lock{mutex_};
  return *held;
}

} // namespace reeve::api
