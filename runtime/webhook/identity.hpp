#pragma once

#include "runtime/webhook/inspect.hpp"
#include "runtime/webhook/senders.hpp"

#include <string>
#include <string_view>

namespace reeve {

/// The value at a path such as `event.type`, or null.
const json::value* find_field(const json::value& payload, std::string_view dotted_path);

/// The event's name and action, joined by a dot; empty if it has no name. `sender` may be null.
std::string name_event(const sender_profile* sender, const header_list& headers,
                       const json::value& payload);

struct found_id {
  std::string value;
  std::string source;
};

/// The first id there is, short of the body's hash. `signed_header` may be empty, `sender` null.
std::optional<found_id> find_delivery_id(const webhook_stimulus& hook, const sender_profile* sender,
                                         std::string_view signed_header, const header_list& headers,
                                         const json::value& payload);

} // namespace reeve
