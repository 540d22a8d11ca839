#pragma once

#include <string>
#include <vector>

namespace reeve {

/// If the arguments are those of `script_worker_command`, this becomes the worker and never
/// returns. A program that has a script pool calls it first thing in `main`.
void be_script_worker_if_asked(int count, char** arguments);

/// Starts this same binary as a worker with a heap of `memory` bytes.
std::vector<std::string> script_worker_command(std::size_t memory, bool is_background);
/// The same for a worker that reads and writes documents.
std::vector<std::string> document_worker_command(std::size_t memory);

} // namespace reeve
