#pragma once

#include "runtime/automation/automation_context.hpp"

/// `debounce.collect`: a burst keeps every payload, and its run gets them as `trigger.burst`.
namespace reeve {

/// False if the burst has collected so much that its run must start before it takes this payload.
bool has_room_in(const burst_record& burst, const payload_record& next);

void collect(automation_context& automation, const std::string& topic, burst_record& burst,
             const payload_record& payload);

/// Moves what the burst has collected into `last`, the payload that its run starts with.
void take_collected(automation_context& automation, const std::string& topic,
                    const burst_record& burst, payload_record& last);

} // namespace reeve
