#pragma once

#include "runtime/kernel/context.hpp"

/// Which decisions may be stored on a disk that is nearly full.
namespace reeve {

bool is_new_work(const message& sent);

/// What the writes of the decision that was just made are for.
disk_use disk_use_of(const context& ctx, const message& sent, std::uint64_t bytes);

/// Throws `no_room` if the decision's rows must not be stored now.
void require_room_for_rows(context& ctx, const message& sent);

} // namespace reeve
