#pragma once

#include <cstddef>

namespace reeve::documents {

/// Confines this process as a script's worker is, and serves jobs for documents until the server
/// closes the channel. `memory` is the heap that a script's worker in its lane has.
[[noreturn]] void run_document_worker(std::size_t memory);

} // namespace reeve::documents
