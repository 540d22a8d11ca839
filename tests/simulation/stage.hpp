#pragma once

#include "runtime/base/time.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <random>
#include <stdexcept>

namespace reeve::simulation {

using namespace std::chrono_literals;

/// A promise does not hold. No `std::exception`, or an actor would take it for its own failure.
struct broken_promise {
  std::string what;
};

template <class... Values>
void require(bool holds, fmt::format_string<Values...> why_not, Values&&... values) {
  if (!holds)
    throw broken_promise{fmt::format(why_not, std::forward<Values>(values)...)};
}

/// What is planned for a process is put off while it is frozen, and dropped once it is dead.
struct process {
  bool is_alive = true;
  duration frozen_until{};
};

/// How often each kind of thing has happened.
using tally = std::map<std::string, std::uint64_t, std::less<>>;

/// The only time and the only chance that there is, so a seed plays the same way every time.
class stage {
public:
  stage(std::uint64_t seed, tally& seen, bool is_traced)
      : random_(seed), seen_(&seen), is_traced_(is_traced) {}

  /// While this is false, nothing goes wrong.
  bool has_faults = false;

  std::size_t below(std::size_t end) { return random_() % end; }
  bool one_in(std::size_t odds) { return below(odds) == 0; }
  duration up_to(duration most) { return duration{below(most.count())}; }
  auto& any_of(auto& items) { return *std::next(items.begin(), below(items.size())); }

  /// Whether that goes wrong now. Odds of zero mean never.
  bool strikes(std::string_view fault, std::size_t odds) {
    if (!has_faults || odds == 0 || !one_in(odds))
      return false;
    note(fault);
    return true;
  }

  /// Up to `usual`, and now and then far more.
  duration delay(duration usual) { return up_to(strikes("late message", 200) ? 20s : usual); }

  void note(std::string_view what) {
    const auto found = seen_->find(what);
    ++(found != seen_->end() ? found->second : (*seen_)[std::string{what}]);
    trace("{}", what);
  }

  template <class... Values>
  void trace(fmt::format_string<Values...> what, Values&&... values) const {
    if (is_traced_)
      fmt::print("{:12.6f} {}\n", now_ / 1.0s, fmt::format(what, std::forward<Values>(values)...));
  }

  /// Since the play began. Clocks may be stepped, but this is not.
  [[nodiscard]] duration elapsed() const { return now_; }
  /// Differs if anything did, since everything draws on the same chance.
  std::uint64_t fingerprint() { return random_() ^ planned_; }

  void after(duration pause, std::function<void()> work, std::shared_ptr<process> within = {}) {
    agenda_.emplace(std::pair{now_ + pause, ++planned_}, event{std::move(work), std::move(within)});
  }

  void play_next() {
    require(!agenda_.empty(), "nothing is left to happen");
    auto next = agenda_.extract(agenda_.begin());
    now_ = next.key().first;
    const auto& [work, within] = next.mapped();
    if (within && !within->is_alive)
      return;
    if (!within || within->frozen_until <= now_)
      return work();
    next.key().first = within->frozen_until;
    agenda_.insert(std::move(next));
  }

private:
  struct event {
    std::function<void()> work;
    std::shared_ptr<process> within;
  };

  std::mt19937_64 random_;
  tally* seen_;
  bool is_traced_;
  duration now_{};
  std::uint64_t planned_ = 0;
  std::map<std::pair<duration, std::uint64_t>, event> agenda_;
};

} // namespace reeve::simulation
