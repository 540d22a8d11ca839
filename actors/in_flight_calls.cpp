#include "actors/in_flight_calls.hpp"

namespace reeve {

std::set<std::string> in_flight_calls::call_set::groups() const {
  const std::lock_guard lock{mutex_};
  return {groups_.begin(), groups_.end()};
}

void in_flight_calls::start(call_set& kept, std::string group, permit allowed,
                            call_listener listener) {
  if (!results_->open)
    return;
  ++started_;
  ++kept.count_;
  std::unique_lock noting{kept.mutex_};
  const auto entry = kept.groups_.insert(group);
  noting.unlock();
  listener.done = [&kept, entry, results = results_,
                   done = std::move(listener.done)](call_outcome outcome) {
    const std::shared_lock still_open{results->mutex};
    if (!results->open)
      return;
    done(std::move(outcome));
    const std::lock_guard lock{kept.mutex_};
    kept.groups_.erase(entry);
    --kept.count_;
  };
  if (listener.text)
    listener.text = [results = results_, text = std::move(listener.text)](std::string_view piece) {
      const std::shared_lock still_open{results->mutex};
      if (results->open)
        text(piece);
    };
  calls_->execute(std::move(group), std::move(allowed), std::move(listener));
}

void in_flight_calls::abort_all(call_set& kept) {
  for (const auto& group : kept.groups())
    calls_->abort(group);
}

void in_flight_calls::close() {
  const std::lock_guard lock{results_->mutex};
  results_->open = false;
}

} // namespace reeve
