#pragma once

#include "runtime/calls/call.hpp"
#include "runtime/definition/step.hpp"

namespace reeve {

struct page {
  json::array items;
  std::string next_url; ///< Empty on the last page.
};

/// Reads the reply to the request for `url`, whose parsed body is `body`. It is a fault if the
/// items are no list, or the next page is this one again or has another origin than `url`.
result<page> read_page(const pagination& rule, std::string_view url, const http_response& response,
                       const json::value& body);

} // namespace reeve
