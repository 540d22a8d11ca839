#pragma once

#include "net/clients/http_client.hpp"
#include "runtime/calls/performer.hpp"

#include <memory>

namespace reeve {

/// Makes HTTP and model calls through `client`, and refuses any other. It holds no state: calls
/// that are open end with the client, which must be there whenever a method is called.
std::unique_ptr<performer> make_call_performer(http_client& client);

} // namespace reeve
