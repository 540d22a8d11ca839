#include "storage/store.hpp"

#include <fmt/core.h>

namespace reeve {

std::string too_new(std::uint64_t version) {
  return fmt::format("it has format {}, and this Reeve reads up to {}; use a newer Reeve", version,
                     store_version);
}

} // namespace reeve
