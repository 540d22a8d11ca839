#pragma once

#include "runtime/base/result.hpp"

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace reeve {

/// In network order. An IPv4 address is held in its IPv4-mapped form.
using ip_address = std::array<std::uint8_t, 16>;

/// Dotted IPv4, or IPv6 with or without brackets.
std::optional<ip_address> parse_ip_address(std::string_view text);

/// One `--allow-host` value.
struct allowed_host {
  std::string name;                  ///< In lower case; empty if the value is an address.
  std::optional<ip_address> address; ///< Matches whichever name resolved to it.
  std::optional<std::uint16_t> port; ///< None for every port.
};

/// Reads `HOST[:PORT]`, where the host is a name, an IPv4 address or `[IPv6]`.
result<allowed_host> parse_allowed_host(std::string_view text);

/// Why a call to the URL's `host` and `port` may not connect to `resolved`; nothing if it may.
/// Addresses that are not public pass only if an entry of `allowed` names the host or the address.
std::optional<fault> refuse_address(const ip_address& resolved, std::string_view host,
                                    std::uint16_t port, std::span<const allowed_host> allowed);

} // namespace reeve
