#pragma once

// Reads who may call an automation over HTTP, and how long they wait for its reply.

#include "runtime/definition/field.hpp"
#include "runtime/model/automation.hpp"

namespace reeve::reading {

duration read_respond_within(object_reader& keys, duration usual = reply_habits{}.within);
/// Reads `methods`, `origins` and `respond_within`. The webhook has its `sender` already.
void read_callers(object_reader& keys, webhook_stimulus& webhook);

/// Sets `responds`, once the steps and `debounce` have been read.
void note_responding(object_reader& top, automation_definition& automation);

} // namespace reeve::reading
