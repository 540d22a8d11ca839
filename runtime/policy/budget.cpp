#include "runtime/policy/budget.hpp"

#include <algorithm>

namespace reeve {

std::variant<allowance, held_back, too_dear> afford(price_range price,
                                                    std::span<const purse> purses) {
  auto amount = price.most;
  if (amount == 0)
    return allowance{0};
  for (std::size_t index = 0; index < purses.size(); ++index) {
    amount = std::min(amount, purses[index].cap - purses[index].spent);
    if (amount < price.least)
      return too_dear{index};
  }
  for (const auto& [cap, spent, reserved] : purses)
    if (cap - spent - reserved < amount)
      return held_back{};
  return allowance{amount};
}

} // namespace reeve
