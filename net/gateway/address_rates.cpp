#include "net/gateway/address_rates.hpp"

#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"

#include <algorithm>
#include <utility>

namespace reeve::api {
namespace {

/// Past this many in a minute, only the limit on each page's runs holds for new ones.
constexpr std::size_t most_counted_clients = 50'000;

/// A peer that is not on the internet may be a proxy, which adds its own client to the header.
ip_address client_of(const request& incoming) {
  auto client = incoming.peer;
  if (refuse_address(client, {}, 0, {}))
    for (const auto& [name, value] : incoming.headers)
      if (equals_ignoring_case(name, "x-forwarded-for"))
        client = parse_ip_address(trim(std::string_view{value}.substr(value.rfind(',') + 1)))
                     .value_or(incoming.peer);
  // One IPv6 client has all the addresses that share its first half. That half is zero for IPv4.
  constexpr std::size_t half = 8;
  if (std::ranges::any_of(std::span{client}.first(half), [](auto byte) { return byte != 0; }))
    std::ranges::fill(std::span{client}.last(half), 0);
  return client;
}

} // namespace

bool address_rates::admit(automation_id page, const request& incoming, instant now) {
  const std::pair key{page, client_of(incoming)};
  const instant minute = std::chrono::floor<std::chrono::minutes>(now);
  const std::lock_guard lock{mutex_};
  if (std::exchange(minute_, minute) != minute)
    posts_.clear();
  if (posts_.size() >= most_counted_clients && !posts_.contains(key))
    return true;
  return ++posts_[key] <= limits::page_posts_of_address;
}

} // namespace reeve::api
