#pragma once

#include "net/clients/http_hop.hpp"

namespace reeve {

/// One attempt at a request, from hop to hop through its redirects. Once any hop has left, no
/// failure claims that the request never did.
class http_attempt {
public:
  /// `trusted` lifts the address guard for the request's own origin. `allowed` outlives this.
  http_attempt(http_request request, bool trusted, std::span<const allowed_host> allowed);

  /// Why the request can never be sent, if so. Nothing else may be called then.
  [[nodiscard]] const std::optional<call_failure>& flaw() const { return flaw_; }
  /// Where the next or current hop goes.
  [[nodiscard]] const std::string& origin() const { return origin_; }

  /// The transfer for the next hop, which lives until `finish`.
  [[nodiscard]] result<CURL*, call_failure> open();
  /// Ends the hop, whose transfer has left the loop. Nothing means that another hop follows.
  [[nodiscard]] std::optional<call_outcome> finish(CURLcode code);
  /// The outcome if the attempt stops now; `why` is `timed_out` or `aborted`.
  [[nodiscard]] call_failure interrupt(call_failure::kind why, std::string_view words) const;

private:
  [[nodiscard]] call_failure after_redirects(call_failure failure) const;
  [[nodiscard]] std::optional<call_failure> redirect(int status, std::string_view location);

  http_request request_;
  bool trusted_;
  std::span<const allowed_host> allowed_;
  std::optional<call_failure> flaw_;
  std::string origin_;
  int redirects_ = 0;
  /// A write was answered with "see there", and what follows only fetches its result.
  bool write_done_ = false;
  std::optional<http_hop> hop_;
};

} // namespace reeve
