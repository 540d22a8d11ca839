#include "net/clients/http_attempt.hpp"

#include "runtime/base/text.hpp"
#include "runtime/calls/http_call.hpp"
#include "runtime/calls/url.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

using kind = call_failure::kind;

constexpr int max_redirects = 5;

call_failure final_failure(kind what, std::string message) {
  return {what, std::move(message), false, std::nullopt};
}

bool keeps_method(int status) {
  return status == 307 || status == 308;
}

bool is_redirect(int status) {
  return (status >= 301 && status <= 303) || keeps_method(status);
}

void turn_into_read(http_request& request) {
  if (request.method != "HEAD")
    request.method = "GET";
  request.body.clear();
  std::erase_if(request.headers, [](const auto& header) {
    const auto name = to_lower(header.first);
    return name.starts_with("content-") || name == "idempotency-key";
  });
}

/// Any header, and the body, may hold a credential meant for the first origin.
void strip_for_other_origin(http_request& request) {
  request.body.clear();
  std::erase_if(request.headers, [](const auto& header) {
    const auto name = to_lower(header.first);
    return name != "accept" && name != "content-type";
  });
}

} // namespace

http_attempt::http_attempt(http_request request, bool trusted,
                           std::span<const allowed_host> allowed)
    : request_(std::move(request)), trusted_(trusted), allowed_(allowed) {
  auto url = clean_url(request_.url);
  if (!url) {
    flaw_ = final_failure(kind::forbidden, url.error().message);
    return;
  }
  request_.url = *std::move(url);
  origin_ = origin_of(request_.url);
  for (const auto& [name, value] : request_.headers)
    if (auto wrong = check_header(name, value))
      flaw_ = final_failure(kind::forbidden, std::move(wrong->message));
}

result<CURL*, call_failure> http_attempt::open() {
  if (auto* transfer = hop_.emplace(request_, trusted_, allowed_).handle())
    return transfer;
  return after_redirects(final_failure(kind::forbidden, origin_ + " is no usable host"));
}

std::optional<call_outcome> http_attempt::finish(CURLcode code) {
  auto response = hop_ ? hop_->finish(code) : call_failure{};
  hop_.reset();
  if (!response)
    return after_redirects(response.error());
  const int status = response->status;
  if (const auto location = find_header(response->headers, "location");
      location && is_redirect(status))
    return redirect(status, *location);
  // Passed on, these two would read as "the write was turned away", and it would be repeated.
  if (write_done_ && (status == 429 || status == 503))
    return final_failure(kind::unusable,
                         fmt::format("the request was accepted and redirected to {}, which "
                                     "answered {}",
                                     origin_, status));
  return *std::move(response);
}

call_failure http_attempt::interrupt(kind why, std::string_view words) const {
  if (redirects_ == 0 && !(hop_ && hop_->has_left()))
    return {kind::not_sent,
            fmt::format("the call to {} {} before a connection was ready", origin_, words), true,
            std::nullopt};
  return {why, fmt::format("the call to {} {}", origin_, words), why == kind::timed_out,
          std::nullopt};
}

call_failure http_attempt::after_redirects(call_failure failure) const {
  if (redirects_ == 0)
    return failure;
  failure.message = "after a redirect, " + failure.message;
  if (failure.what == kind::forbidden)
    failure.what = kind::unusable;
  else if (failure.what == kind::not_sent)
    failure.what = failure.passing ? kind::lost : kind::unusable;
  return failure;
}

std::optional<call_failure> http_attempt::redirect(int status, std::string_view location) {
  const auto refuse = [this](std::string_view why) {
    return final_failure(kind::unusable,
                         to_valid_utf8(fmt::format("{} redirected {}", origin_, why)));
  };
  if (++redirects_ > max_redirects)
    return refuse(fmt::format("more than {} times", max_redirects));
  auto url = resolve_url(request_.url, location);
  if (!url)
    return refuse("to an unusable place: " + url.error().message);
  auto origin = origin_of(*url);
  const bool writes = is_write(request_);
  if (writes && keeps_method(status) && origin != origin_)
    return refuse(fmt::format(
        "a write to {}, another origin; call that URL directly if you trust it", origin));

  if (status == 303 || (writes && !keeps_method(status))) {
    write_done_ = write_done_ || writes;
    turn_into_read(request_);
  }
  if (origin != origin_) {
    strip_for_other_origin(request_);
    trusted_ = false;
  }
  request_.url = *std::move(url);
  origin_ = std::move(origin);
  return std::nullopt;
}

} // namespace reeve
