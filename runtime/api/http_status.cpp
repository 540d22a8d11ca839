#include "runtime/api/http_status.hpp"

namespace reeve {

int http_status(response_code code) {
  using enum response_code;
  switch (code) {
  case ok:
    return 200;
  case created:
    return 201;
  case accepted:
  case pending:
    return 202;
  case no_content:
    return 204;
  case malformed:
    return 400;
  case unauthenticated:
    return 401;
  case forbidden:
    return 403;
  case not_found:
    return 404;
  case conflict:
    return 409;
  case stale:
    return 412;
  case too_large:
    return 413;
  case unsupported_type:
    return 415;
  case invalid:
    return 422;
  case too_many:
    return 429;
  case internal_error:
    return 500;
  case unavailable:
  case disk_full:
    return 503;
  }
  return 500;
}

std::optional<response_code> response_code_of(int status) {
  for (int at = 0; at <= static_cast<int>(response_code::unavailable); ++at)
    if (const auto code = static_cast<response_code>(at); http_status(code) == status)
      return code;
  return std::nullopt;
}

} // namespace reeve
