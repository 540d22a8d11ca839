#pragma once

#include "runtime/calls/call.hpp"
#include "runtime/records/cursor.hpp"

/// The rules follow redirects, and not the HTTP client, because each hop has to pass the gate.
namespace reeve {

struct redirect {
  std::string url;
  detour way; ///< Without its sealed URL.
};

bool is_redirect(const http_response& response);

/// Whether the redirect says that a write was made, and leads to its result.
bool leads_to_result(int status, std::string_view method);

/// Where the response to a `method` request leads. `so_far` is how that request was reached.
result<redirect> follow_redirect(const http_response& response, std::string_view method,
                                 detour so_far);

/// The request as it goes to `url`. Nothing that could be a credential goes to another origin.
http_request on_detour(http_request request, std::string url, const detour& way);

} // namespace reeve
