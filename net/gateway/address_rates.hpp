#pragma once

#include "net/http/exchange.hpp"
#include "runtime/model/ids.hpp"

#include <map>
#include <mutex>

namespace reeve::api {

/// Counts what each client posts to each public page in a minute. Safe on any thread.
class address_rates {
public:
  /// False once the request's client has had its share.
  [[nodiscard]] bool admit(automation_id page, const request& incoming, instant now);

private:
  std::mutex mutex_;
  instant minute_;
  std::map<std::pair<automation_id, ip_address>, std::uint32_t> posts_;
};

} // namespace reeve::api
