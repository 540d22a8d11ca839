#pragma once

#include "net/gateway/api_call.hpp"

#include <functional>

namespace reeve::api {

/// Work whose cost its request does not show, such as trying a filter or reading a run. It may be
/// dropped half way and begun again, so it changes nothing, and returns what to do with its result.
/// Reads from `rows` count as its work.
using metered_work = std::function<api_call::handler(api_call& call, row_source& rows)>;

/// Tries the work at once, for a few milliseconds. Like a decision, it starts over on the node's
/// heavy threads if it needs more, and past the large tier's limits the request gets 413.
void run_metered(api_call& call, metered_work work);

} // namespace reeve::api
