#pragma once

#include "runtime/base/result.hpp"

#include <cctz/time_zone.h>

#include <span>
#include <string>
#include <string_view>

namespace reeve {

struct named_zone {
  /// The IANA spelling; it lasts as long as the process.
  std::string_view name;
  cctz::time_zone rules;
};

/// Finds an IANA zone by its name in any letter case; the empty name is UTC. Only names that the
/// database lists are opened, so a name is never a path. Each zone is read once. Safe on any
/// thread.
result<named_zone> find_zone(std::string_view name);

/// Every zone and alias in the system's database.
std::span<const std::string_view> zone_names();

} // namespace reeve
