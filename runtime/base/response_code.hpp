#pragma once

#include <cstdint>

namespace reeve {

/// How a request ended. `api/http_status.hpp` has what each is called in HTTP.
enum class response_code : std::uint8_t {
  ok,
  created,
  accepted,   ///< The work has begun, and goes on after the response.
  no_content, ///< Done, with nothing to show.
  pending,    ///< An idempotency key is claimed, and its request has no response yet.

  // The request is at fault, and nothing was done.
  malformed,
  unauthenticated,
  forbidden,
  not_found,
  conflict, ///< It does not fit the present state.
  stale,    ///< What it names has changed since its sender read it.
  too_large,
  unsupported_type,
  invalid,  ///< It can be read, but breaks a rule.
  too_many, ///< A queue or a quota is full for now.

  // Reeve is at fault.
  internal_error, ///< The decision threw, and left no trace.
  unavailable,    ///< No node could decide it just now.
  disk_full,      ///< There was no room to store it, so nothing was done.
};

constexpr bool is_error(response_code code) {
  return code >= response_code::malformed;
}
constexpr bool is_server_error(response_code code) {
  return code >= response_code::internal_error;
}

} // namespace reeve
