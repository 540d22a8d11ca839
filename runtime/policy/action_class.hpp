#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace reeve {

/// How much harm an action can do, least first.
enum class action_class : std::uint8_t { read, sandbox, write, destructive, payment };

inline constexpr std::array<std::string_view, 5> action_class_names{"read", "sandbox", "write",
                                                                    "destructive", "payment"};

enum class autonomy_level : std::uint8_t { automatic, ask, deny };

inline constexpr std::array<std::string_view, 3> autonomy_level_names{"auto", "ask", "deny"};

/// A level for each `action_class`.
using autonomy_levels = std::array<autonomy_level, action_class_names.size()>;

inline constexpr autonomy_levels default_autonomy{
    autonomy_level::automatic, autonomy_level::automatic, autonomy_level::automatic,
    autonomy_level::ask, autonomy_level::ask};

/// `method` is in upper case.
constexpr action_class class_of_method(std::string_view method) {
  if (method == "GET" || method == "HEAD")
    return action_class::read;
  return method == "DELETE" ? action_class::destructive : action_class::write;
}

} // namespace reeve
