#include "runtime/policy/address_guard.hpp"

#include <catch2/catch.hpp>

using namespace reeve;

namespace {

/// The refusal, or empty if the call may go.
std::string verdict(std::string_view address, std::string_view host = "example.test",
                    std::uint16_t port = 80, std::string_view flag = "") {
  std::vector<allowed_host> allowed;
  if (!flag.empty())
    allowed.push_back(*parse_allowed_host(flag));
  const auto resolved = parse_ip_address(address);
  if (!resolved)
    throw std::invalid_argument{std::string{address}};
  return refuse_address(*resolved, host, port, allowed).value_or(fault{}).message;
}

} // namespace

TEST_CASE("addresses that are not public are refused in every form") {
  const std::string address =
      GENERATE("0.0.0.0", "0.1.2.3", "10.0.0.0", "10.255.255.255", "100.64.0.0", "100.127.255.255",
               "127.0.0.1", "127.255.0.9", "169.254.1.1", "172.16.0.0", "172.31.255.255",
               "192.168.1.1", "224.0.0.1", "255.255.255.255", "::", "::1", "fc00::1", "fdff::1",
               "fe80::1", "febf::1", "fec0::1", "ff02::1", "::ffff:127.0.0.1", "::ffff:10.0.0.1",
               "::10.0.0.1", "::ffff:0:a00:1", "64:ff9b::7f00:1", "64:ff9b::192.168.0.1",
               "64:ff9b:1::1", "2002:7f00:1::", "2002:a9fe:101::5");
  CAPTURE(address);
  CHECK_THAT(verdict(address), Catch::EndsWith("--allow-host example.test:80"));
}

TEST_CASE("public addresses pass, also next to a closed range") {
  const std::string address = GENERATE(
      "9.255.255.255", "11.0.0.0", "100.63.255.255", "100.128.0.0", "126.255.255.255", "128.0.0.0",
      "169.253.0.1", "172.15.255.255", "172.32.0.0", "192.169.0.1", "223.255.255.255",
      "2001:db8::1", "::ffff:203.0.113.7", "64:ff9b::203.0.113.7", "2002:cb00:7107::1");
  CAPTURE(address);
  CHECK(verdict(address).empty());
}

TEST_CASE("an allowed host matches by name or address, and by port if it has one") {
  CHECK(verdict("10.0.0.5", "Wiki.Corp.", 443, " WIKI.corp ").empty());
  CHECK(verdict("10.0.0.5", "wiki.corp", 443, "wiki.corp:443").empty());
  CHECK(verdict("10.0.0.5", "wiki.corp", 443, "10.0.0.5").empty());
  CHECK(verdict("::ffff:10.0.0.5", "wiki.corp", 443, "10.0.0.5:443").empty());
  CHECK(verdict("::1", "localhost", 81, "[0:0::1]:81").empty());
  CHECK(verdict("::1", "localhost", 81, "::1").empty());
  CHECK(!verdict("10.0.0.5", "wiki.corp", 80, "wiki.corp:443").empty());
  CHECK(!verdict("10.0.0.5", "evil.wiki.corp", 443, "wiki.corp").empty());
  CHECK(!verdict("10.0.0.6", "wiki.corp", 443, "10.0.0.5").empty());
}

TEST_CASE("the value that a refusal names lifts that refusal") {
  const std::string host = GENERATE("LocalHost", "my_box.", "[::1]", "::1");
  const auto refusal = verdict("::1", host, 8080);
  CAPTURE(refusal);
  CHECK(verdict("::1", host, 8080, refusal.substr(refusal.rfind(' ') + 1)).empty());
}

TEST_CASE("a malformed --allow-host value says how to write one") {
  const std::string text = GENERATE("", "http://localhost:80", "10.0.0.0/8", "*.corp", "a,b", "a b",
                                    "host:", "host:0", "host:65536", "host:http", ":80", "[::1");
  CAPTURE(text);
  const auto parsed = parse_allowed_host(text);
  REQUIRE(!parsed);
  CHECK_THAT(parsed.error().message, Catch::Contains("HOST:PORT"));
}
