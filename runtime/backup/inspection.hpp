#pragma once

#include "runtime/backup/archive.hpp"
#include "runtime/backup/blob_inspection.hpp"
#include "runtime/base/vault.hpp"

#include <memory>
#include <vector>

namespace reeve {

struct inspection_report {
  std::uint64_t rows = 0;
  std::uint64_t blobs = 0;
  std::uint64_t workspaces = 0;
  std::uint64_t automations = 0;
  std::uint64_t runs = 0;
  std::uint64_t unfinished_runs = 0;
  std::uint64_t sealed_values = 0;
  std::uint64_t problem_count = 0;
  std::vector<std::string> first_problems;
  std::vector<std::string> faults; ///< Invalid definitions, which do not count as damage.

  void add_problem(std::string problem);
};

/// Checks a snapshot's rows, given in any order: that each can be read, and that the references
/// between them hold. Their blobs follow them.
class inspection {
public:
  /// Without a vault, sealed values are only counted. A row that had expired when the snapshot was
  /// taken needs no blobs.
  inspection(const vault* sealer, instant taken_at);
  ~inspection();

  void take(std::string_view key, std::string_view value, instant expires_at);
  /// Passes over the entries that are neither rows nor blobs.
  void take(const archive::entry& next);
  inspection_report finish();

private:
  class cross_check;

  void add_problem(std::string_view key, const std::string& problem);

  const vault* sealer_;
  instant taken_at_;
  inspection_report report_;
  std::unique_ptr<cross_check> links_;
  blob_inspection blobs_;
};

} // namespace reeve
