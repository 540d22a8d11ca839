#include "actors/overload.hpp"

#include "actors/memory.hpp"

#include <algorithm>

namespace reeve {
namespace {

constexpr std::chrono::milliseconds between_looks{100};

home_id home_of_receiver(const message& sent) {
  return std::visit(
      overloaded{[](const automation_message& to) { return to.to; },
                 [](const run_message& to) { return home_of(to.to.automation); },
                 [](const dispatcher_message& to) { return static_cast<home_id>(to.to); },
                 [](const auto& to) { return home_of(to.to); }},
      sent);
}

template <class... Commands>
bool is_any_of(const automation_command& command) {
  return (std::holds_alternative<Commands>(command) || ...);
}

} // namespace

bool starts_work(const message& sent) {
  const auto* to = std::get_if<automation_message>(&sent);
  return to != nullptr && is_any_of<start_run, retry_run, take_delivery, replay_delivery,
                                    start_thread, message_thread>(to->command);
}

message_counts::message_counts() {
  std::ranges::generate(counters_, [] { return std::make_shared<char>(); });
}

const std::shared_ptr<const void>& message_counts::counter_for(const message& sent) const {
  return counters_.at(static_cast<std::size_t>(home_of_receiver(sent)) % counters_.size());
}

void message_counts::add(message& sent) const {
  envelope_of(sent).counted = counter_for(sent);
}

std::size_t message_counts::beside(const message& sent) const {
  return static_cast<std::size_t>(counter_for(sent).use_count() - 1);
}

bool memory_watch::is_short() {
  const auto now = clock::now();
  if (now < next_look_.load())
    return is_short_;
  next_look_ = now + between_looks;
  if (!is_near_limit(node_->memory().limit)) {
    is_short_ = false;
  } else if (!is_relieving_.exchange(true)) {
    in_background_([this] {
      node_->values().clear();
      release_free_memory();
      is_short_ = is_near_limit(node_->memory().limit);
      is_relieving_ = false;
    });
  }
  return is_short_;
}

} // namespace reeve
