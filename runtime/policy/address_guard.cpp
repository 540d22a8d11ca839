#include "runtime/policy/address_guard.hpp"

#include "runtime/base/text.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace reeve {
namespace {

constexpr std::size_t ipv4_offset = 12;
constexpr ip_address ipv4_mapped{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};

struct network {
  ip_address start;
  std::size_t prefix_bits;

  [[nodiscard]] bool contains(const ip_address& address) const {
    const auto whole = prefix_bits / 8;
    const auto spare = 8 - prefix_bits % 8;
    return std::equal(start.begin(), start.begin() + whole, address.begin()) &&
           (spare == 8 || start[whole] >> spare == address[whole] >> spare);
  }
};

constexpr network ipv4_network(std::array<std::uint8_t, 4> start, std::size_t prefix_bits) {
  network mapped{ipv4_mapped, ipv4_offset * 8 + prefix_bits};
  std::copy(start.begin(), start.end(), mapped.start.begin() + ipv4_offset);
  return mapped;
}

struct closed_network {
  network range;
  std::string_view kind;
};

constexpr auto closed_networks = std::to_array<closed_network>({
    {ipv4_network({0}, 8), "an unspecified"},
    {ipv4_network({10}, 8), "a private"},
    {ipv4_network({100, 64}, 10), "a carrier-grade NAT"},
    {ipv4_network({127}, 8), "a loopback"},
    {ipv4_network({169, 254}, 16), "a link-local"},
    {ipv4_network({172, 16}, 12), "a private"},
    {ipv4_network({192, 0, 0}, 24), "a reserved"},
    {ipv4_network({192, 168}, 16), "a private"},
    {ipv4_network({198, 18}, 15), "a reserved"},
    {ipv4_network({224}, 4), "a multicast"},
    {ipv4_network({240}, 4), "a reserved"},
    {{{}, 128}, "an unspecified"},
    {{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}, 128}, "a loopback"},
    {{{0, 0x64, 0xff, 0x9b, 0, 1}, 48}, "a private"}, // NAT64 within one site
    {{{0x20, 0x01, 0, 0}, 32}, "a Teredo"},
    {{{0xfc}, 7}, "a private"},
    {{{0xfe, 0x80}, 10}, "a link-local"},
    {{{0xfe, 0xc0}, 10}, "a private"},
    {{{0xff}, 8}, "a multicast"},
});

/// IPv6 addresses that lead to the IPv4 address found at `offset`.
struct tunnel {
  network range;
  std::size_t offset;
};

constexpr auto tunnels = std::to_array<tunnel>({
    {{{}, 96}, ipv4_offset},                                   // IPv4-compatible
    {{{0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff}, 96}, ipv4_offset}, // IPv4-translated
    {{{0, 0x64, 0xff, 0x9b}, 96}, ipv4_offset},                // NAT64
    {{{0x20, 0x02}, 16}, 2},                                   // 6to4
});

/// Empty for a public address.
std::string_view closed_kind(const ip_address& address) {
  for (const auto& closed : closed_networks)
    if (closed.range.contains(address))
      return closed.kind;
  for (const auto& way : tunnels) {
    if (!way.range.contains(address))
      continue;
    auto inner = ipv4_mapped;
    std::copy_n(address.begin() + way.offset, 4, inner.begin() + ipv4_offset);
    return closed_kind(inner);
  }
  return {};
}

std::string plain_name(std::string_view host) {
  if (host.ends_with('.'))
    host.remove_suffix(1);
  return to_lower(host);
}

bool is_host_name(std::string_view name) {
  return !name.empty() && std::all_of(name.begin(), name.end(), [](unsigned char c) {
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '-' || c == '_' || c == '.' ||
           c >= 0x80;
  });
}

std::optional<std::uint16_t> parse_port(std::string_view digits) {
  std::uint16_t port = 0;
  const auto* last = digits.data() + digits.size();
  const auto [end, error] = std::from_chars(digits.data(), last, port);
  if (error != std::errc{} || end != last || port == 0)
    return std::nullopt;
  return port;
}

} // namespace

std::optional<ip_address> parse_ip_address(std::string_view text) {
  if (text.starts_with('[') && text.ends_with(']'))
    text = text.substr(1, text.size() - 2);
  const std::string terminated{text};
  auto address = ipv4_mapped;
  if (inet_pton(AF_INET, terminated.c_str(), &address[ipv4_offset]) == 1 ||
      inet_pton(AF_INET6, terminated.c_str(), address.data()) == 1)
    return address;
  return std::nullopt;
}

result<allowed_host> parse_allowed_host(std::string_view text) {
  text = trim(text);
  const auto bad = [text](std::string_view why) {
    return fault{fmt::format("--allow-host \"{}\" {}; write HOST or HOST:PORT, such as "
                             "localhost:8080, 10.0.0.5 or [::1]:8080",
                             shorten(text, 100), why)};
  };
  if (text.find('/') != std::string_view::npos)
    return bad("is a URL or a range, not a host");

  allowed_host entry;
  auto host = text;
  if (const auto colon = text.rfind(':');
      colon != std::string_view::npos && !parse_ip_address(text)) {
    host = text.substr(0, colon);
    entry.port = parse_port(text.substr(colon + 1));
    if (!entry.port)
      return bad("does not end in a port from 1 to 65535");
  }
  entry.address = parse_ip_address(host);
  if (entry.address)
    return entry;
  entry.name = plain_name(host);
  if (!is_host_name(entry.name))
    return bad("names no single host");
  return entry;
}

std::optional<fault> refuse_address(const ip_address& resolved, std::string_view host,
                                    std::uint16_t port, std::span<const allowed_host> allowed) {
  const auto kind = closed_kind(resolved);
  if (kind.empty())
    return std::nullopt;
  const auto name = plain_name(host);
  for (const auto& entry : allowed)
    if (entry.port.value_or(port) == port &&
        (entry.address ? *entry.address == resolved : entry.name == name))
      return std::nullopt;
  const bool needs_brackets = name.find(':') != std::string::npos && !name.starts_with('[');
  return fault{fmt::format("{0} {1} {2} address, which Reeve does not call; to allow it, start the "
                           "server with --allow-host {0}:{3}",
                           needs_brackets ? "[" + name + "]" : name,
                           parse_ip_address(host) ? "is" : "resolves to", kind, port)};
}

} // namespace reeve
