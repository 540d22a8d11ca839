#pragma once

#include "runtime/run/active_step.hpp"

namespace reeve {

/// The response to an `http` step or an HTTP tool: a result, an error, a redirect or a page.
void receive(const active_step& step, const http_response& response);

} // namespace reeve
