#pragma once

#include "runtime/base/names.hpp"
#include "runtime/model/file.hpp"
#include "runtime/model/ids.hpp"
#include "runtime/rows/large_text.hpp"

/// What an automation remembers from run to run. Its runs change these rows side by side; see
/// `shared_rows`. A row's key holds only a digest of the user's, since that may be hidden.
namespace reeve {

struct state_record {
  std::string key;           ///< Masked.
  large_text value;          ///< JSON, masked. Empty for a key that a dry run has deleted.
  large_text sealed_value;   ///< The true one, if `value` hides any of it.
  std::uint32_t version = 0; ///< Of the automation, when the hidden part was stored.
  instant changed_at;
  instant expires_at = never;
  std::optional<run_id> run;      ///< None if a person set it.
  std::vector<stored_file> files; ///< Those in the value.

  static auto fields(auto& self) {
    return std::tie(self.key, self.value, self.sealed_value, self.version, self.changed_at,
                    self.expires_at, self.run, self.files);
  }
};

enum class once_status : std::uint8_t {
  held, ///< By a run that has yet to finish the item.
  finished,
  unfinished, ///< Its item may have written, so only a retry of that run may go on with it.
};
template <>
inline constexpr auto names<once_status> = name_list("held", "finished", "unfinished");

/// A key of `once_by`.
struct once_record {
  once_status status = once_status::held;
  std::string key; ///< Masked.
  run_id run;
  run_id first_try; ///< The same for a run and all its retries.
  instant changed_at;
  instant expires_at = never;
  bool has_written = false;

  static auto fields(auto& self) {
    return std::tie(self.status, self.key, self.run, self.first_try, self.changed_at,
                    self.expires_at, self.has_written);
  }
};

} // namespace reeve
