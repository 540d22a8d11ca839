#include "runtime/rows/row.hpp"

namespace reeve {

key_range key_range::with_prefix(std::string prefix) {
  auto end = prefix;
  while (end.back() == '\xff')
    end.pop_back();
  end.back() = static_cast<char>(static_cast<std::uint8_t>(end.back()) + 1);
  return {std::move(prefix), std::move(end)};
}

} // namespace reeve
