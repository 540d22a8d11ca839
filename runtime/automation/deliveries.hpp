#pragma once

#include "runtime/automation/starting.hpp"

namespace reeve {

/// Pauses, filters, de-duplicates, debounces or starts a delivery, and logs which and why.
void receive_delivery(automation_context& automation, const take_delivery& delivery);

/// Starts the run of a debounced burst that has gone quiet.
void end_burst(automation_context& automation, const std::string& topic);

void replay(automation_context& automation, const replay_delivery& command);

/// Starts a run for a delivery or tick whose sender is not waiting for it.
delivery_record start_for_log(automation_context& automation, run_request request);
delivery_record delivery_that_started(trigger_facts trigger, const run_record& run);
void log_delivery(automation_context& automation, instant stamp, const delivery_record& record);

} // namespace reeve
