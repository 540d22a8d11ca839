#pragma once

#include "runtime/base/time.hpp"

#include <functional>

namespace reeve {

/// `expires_at` is `never` outside the expiring families.
using row_visitor =
    std::function<void(std::string_view key, std::string_view value, instant expires_at)>;

} // namespace reeve
