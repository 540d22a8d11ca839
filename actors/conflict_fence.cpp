#include "actors/conflict_fence.hpp"

#include <algorithm>

namespace reeve {

bool conflict_fence::may_have_changed(const std::vector<std::size_t>& rows,
                                      std::uint64_t noted) const {
  return std::ranges::any_of(rows, [&](std::size_t row) {
    const auto found = last_change_.find(row);
    return (found != last_change_.end() ? found->second : forgotten_) > noted;
  });
}

void conflict_fence::note(const std::vector<std::size_t>& rows) {
  constexpr std::size_t most_remembered = 20'000;
  if (rows.empty())
    return;
  if (last_change_.size() > most_remembered) {
    last_change_.clear();
    forgotten_ = changes_;
  }
  for (const auto row : rows)
    last_change_[row] = changes_ + 1;
  ++changes_;
}

} // namespace reeve
