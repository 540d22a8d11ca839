#include "runtime/calls/rate_limits.hpp"

#include <catch2/catch.hpp>

namespace reeve {
namespace {

using namespace std::chrono_literals;

constexpr instant now{1'800'000'000s};

std::optional<duration> wait_until(const std::string& reset) {
  return wait_for_rate_limit({429, {{"X-RateLimit-Reset", reset}}}, now, 0);
}

TEST_CASE("a reset is read in each form that services give it") {
  for (const auto* reset : {"1800000030", "1800000030.25", "1800000030000", " 30 "})
    CHECK(wait_until(reset) == 31s);
  CHECK(wait_until("1799999000") == 1s);
  CHECK(wait_until("9223372036854775807") == std::chrono::days{365} + 1s);
  for (const auto* reset : {"", "-1", "6m0s", "2027-01-15T08:00:30Z", "99999999999999999999"})
    CHECK_FALSE(wait_until(reset));
}

TEST_CASE("the wait for a secondary limit doubles, up to about an hour") {
  const http_response limited{403, {}, R"({"message":"You have exceeded a secondary rate limit"})"};
  CHECK(wait_for_rate_limit(limited, now, 0) == 1min);
  CHECK(wait_for_rate_limit(limited, now, 2) == 4min);
  CHECK(wait_for_rate_limit(limited, now, 1000) == 64min);
}

} // namespace
} // namespace reeve
