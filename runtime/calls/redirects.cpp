#include "runtime/calls/redirects.hpp"

#include "runtime/base/text.hpp"
#include "runtime/formats/url.hpp"
#include "runtime/model/action_class.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

constexpr std::uint32_t most_redirects = 5;

bool keeps_method(int status) {
  return status == 307 || status == 308;
}

} // namespace

bool is_redirect(const http_response& response) {
  return ((response.status >= 301 && response.status <= 303) || keeps_method(response.status)) &&
         find_header(response.headers, "location");
}

bool leads_to_result(int status, std::string_view method) {
  return status == 303 || (status == 302 && method == "POST");
}

result<redirect_target> follow_redirect(const http_response& response, std::string_view method,
                                        redirect_state so_far) {
  const auto origin = origin_of(response.url);
  if (++so_far.redirects > most_redirects)
    return fault{fmt::format("{} redirected more than {} times", origin, most_redirects)};
  auto url = resolve_url(response.url, find_header(response.headers, "location").value_or(""));
  if (!url)
    return fault{
        fmt::format("{} redirected to an unusable place: {}", origin, url.error().message)};
  const bool leaves = origin_of(*url) != origin;
  const bool writes = class_of_method(method) != action_class::read;
  // A GET in its place would succeed, though the body never arrived. A query may hold a token.
  if (writes && !keeps_method(response.status) && !leads_to_result(response.status, method))
    return fault{fmt::format("{} answered {}, and points to {}{}; if the request belongs there, "
                             "call that URL directly",
                             method, response.status, origin_of(*url), path_of(*url))};
  if (writes && leaves && keeps_method(response.status))
    return fault{fmt::format(
        "{} redirected a write to {}, another origin; call that URL directly if you trust it",
        origin, origin_of(*url))};
  so_far.as_read |= writes && !keeps_method(response.status);
  so_far.other_origin |= leaves;
  return redirect_target{*std::move(url), std::move(so_far)};
}

http_request redirected(http_request request, std::string url, const redirect_state& way) {
  const bool is_foreign = way.other_origin || origin_of(url) != origin_of(request.url);
  request.url = std::move(url);
  request.trusted_host &= !is_foreign;
  if (way.as_read)
    request.method = "GET";
  if (way.as_read || is_foreign) {
    request.body.clear();
    request.files.clear();
  }
  std::erase_if(request.headers, [&](const auto& header) {
    const auto name = to_lower(header.first);
    return is_foreign ? name != "accept"
                      : way.as_read && (name.starts_with("content-") || name == "idempotency-key");
  });
  return request;
}

} // namespace reeve
