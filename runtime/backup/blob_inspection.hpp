#pragma once

#include "runtime/backup/blob_entries.hpp"
#include "runtime/backup/row_reading.hpp"

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace reeve {

/// Checks that the blobs which rows name arrive whole after them, and that sealed ones open. Of
/// their bytes it holds only those of one sealed value.
class blob_inspection {
public:
  using complaint = std::function<void(std::string_view key, const std::string& problem)>;

  /// Without a vault, only hashes are checked.
  blob_inspection(const vault* sealer, complaint complain)
      : sealer_(sealer), complain_(std::move(complain)) {}

  void expect(std::string_view key, const row_findings& found);
  void begin(const blob_id& blob);
  void add(std::string_view bytes);
  void finish();

private:
  struct expected {
    std::string key;                        ///< Of one of the rows that name it.
    std::optional<std::string> sealed_head; ///< What comes before it in a sealed value.
  };

  const vault* sealer_;
  complaint complain_;
  std::map<blob_id, expected> expected_;
  std::optional<archive::arriving_blob> arriving_;
  std::optional<std::string> sealed_;
};

} // namespace reeve
