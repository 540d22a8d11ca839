#pragma once

#include "runtime/base/headers.hpp"
#include "runtime/base/json.hpp"
#include "runtime/model/automation.hpp"
#include "runtime/model/sender.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace reeve {

/// The value at a path such as `event.type`, or null.
const json::value* find_field(const json::value& payload, std::string_view dotted_path);

/// The event's name, followed by its action if it has one; empty if it has no name. `sender` may be
/// null.
std::string name_event(const sender_profile* sender, const header_list& headers,
                       const json::value& payload);

struct found_id {
  std::string value;
  std::string source;
};

/// None if the payload has nothing at that path.
std::optional<found_id> chosen_id(const path& dedupe_by, const json::value& payload);

/// Looks at `dedupe_by`, the signed header, the sender's places and the common headers, in that
/// order. `signed_header` may be empty, and `sender` null.
std::optional<found_id> find_delivery_id(const webhook_stimulus& hook, const sender_profile* sender,
                                         std::string_view signed_header, const header_list& headers,
                                         const json::value& payload);

} // namespace reeve
