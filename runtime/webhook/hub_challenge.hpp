#pragma once

#include "runtime/webhook/inspect.hpp"

/// Meta checks a URL with a GET that bears no signature, and expects its challenge back.
namespace reeve {

bool is_hub_challenge(std::string_view sender, std::string_view method, const header_list& query);

/// Without a `verify_token` in the settings, the secret URL is proof enough. `token` is its text,
/// unless it names a secret that does not exist.
inspected_delivery answer_hub_challenge(const sender_settings& settings,
                                        const std::optional<std::string>& token,
                                        const header_list& query);

} // namespace reeve
