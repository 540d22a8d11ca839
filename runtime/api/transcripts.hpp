#pragma once

#include "runtime/api/previews.hpp"
#include "runtime/records/run.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace reeve {

struct shown_entry {
  std::uint64_t number = 0;
  std::string type;
  large_text view; ///< JSON.
  std::string step;
};

/// The entries after the one numbered `after`, of those that the header counts: at most `limit`,
/// and fewer if they are large.
std::vector<shown_entry> read_transcript(row_source& rows, const run_record& run,
                                         std::uint64_t after, std::size_t limit,
                                         preview_size most = {});

} // namespace reeve
