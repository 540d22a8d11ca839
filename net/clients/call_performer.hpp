#pragma once

#include "runtime/calls/performer.hpp"
#include "runtime/policy/address_guard.hpp"

#include <memory>
#include <vector>

namespace reeve {

/// Calls to one origin beyond this many wait their turn, first in first out, within their timeout.
inline constexpr std::size_t connections_per_origin = 256;

/// Makes HTTP and model calls on one thread of its own, and never sends a write twice. `allowed`
/// holds the `--allow-host` values. Destroying it aborts the calls that are left, calls their
/// `done`, and joins the thread.
std::unique_ptr<performer> make_performer(std::vector<allowed_host> allowed);

} // namespace reeve
