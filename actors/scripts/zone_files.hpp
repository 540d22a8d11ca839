#pragma once

namespace reeve::scripts {

/// Reads every time zone's file into memory, where `find_zone` finds it from then on. Parsing them
/// all would take ten times the time and the memory. Call it before the process has threads.
void preload_zone_files();

} // namespace reeve::scripts
