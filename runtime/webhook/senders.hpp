#pragma once

#include <array>
#include <string_view>

namespace reeve {

inline constexpr std::array<std::string_view, 7> sender_names{
    "github", "gitlab", "linear", "stripe", "slack", "plain_com", "standard_webhooks"};

} // namespace reeve
