#include "runtime/calls/spooled_replies.hpp"

#include "runtime/calls/reply_checks.hpp"
#include "runtime/formats/url.hpp"

#include <fmt/core.h>

#include <utility>

namespace reeve {

bool is_spooled(const call_outcome& outcome) {
  const auto* response = std::get_if<http_response>(&outcome);
  const auto* reply = std::get_if<mcp_reply>(&outcome);
  return (response != nullptr && response->spooled) || (reply != nullptr && reply->spooled);
}

call_outcome unspooled(call_outcome outcome) {
  if (auto* response = std::get_if<http_response>(&outcome);
      response != nullptr && response->spooled) {
    response->body = std::exchange(response->spooled, nullptr)->read();
    if (is_cut_short(*response))
      return call_failure{call_failure::kind::lost,
                          fmt::format("the reply from {} was cut short: its JSON ends early",
                                      origin_of(response->url)),
                          true};
  }
  if (auto* reply = std::get_if<mcp_reply>(&outcome); reply != nullptr && reply->spooled) {
    auto value = parse_json(std::exchange(reply->spooled, nullptr)->read());
    if (!value)
      return call_failure{call_failure::kind::unusable,
                          "the MCP server's result is " + value.error().message};
    reply->value = *std::move(value);
  }
  return outcome;
}

} // namespace reeve
