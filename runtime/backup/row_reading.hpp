#pragma once

#include "runtime/base/vault.hpp"
#include "runtime/records/keys.hpp"
#include "runtime/rows/large_text.hpp"

namespace reeve {

struct row_findings {
  std::size_t sealed_values = 0;
  std::vector<blob_id> blobs;
  /// The sealed values that were not opened, since each is a few bytes and then a blob.
  std::vector<text_piece> sealed_in_blobs;
};

/// Reads a row as thoroughly as any part of Reeve ever will: its record, the JSON and definitions
/// in it, and its sealed values, which are opened only if there is a vault. It reads no blob,
/// and throws if something is wrong. A definition that no longer validates only adds to `faults`.
row_findings read_thoroughly(std::string_view key, std::string_view value, const vault* sealer,
                             std::vector<std::string>* faults = nullptr);

/// Of a damaged row, it gives those that can be made out.
std::vector<blob_id> blobs_named_in(std::string_view key, std::string_view value);

/// The run that the key of a run or of one of its parts names.
run_id run_in(std::string_view key);
keys::run_part part_in(std::string_view key);

} // namespace reeve
