#pragma once

#include "runtime/records/automation.hpp"
#include "runtime/records/poll.hpp"

/// An automation's polls as the API shows them. Every view is JSON text.
namespace reeve {

inline constexpr const char* has_no_poll =
    "This automation does not poll. Give it `stimulus: {type: poll, …}`.";

/// For the automation's view. Empty until a poll has ended.
std::string view_last_poll(const poll_record& state);
/// The data of `poll.failed`.
std::string view_failed_poll(std::string_view automation, const poll_record& state);
std::string view_polling(row_source& rows, const automation_record& automation,
                         const poll_record& state, instant now);

std::optional<poll_sample> find_poll_sample(row_source& rows, automation_id automation,
                                            instant now);

} // namespace reeve
