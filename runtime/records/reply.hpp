#pragma once

#include "runtime/model/file.hpp"

namespace reeve {

/// What a `respond` step has made, with its true values.
struct reply_message {
  std::uint32_t status = 0;
  std::vector<std::string> header_names;
  std::vector<std::string> header_values;
  std::string body; ///< Unless it is in `reply_record::contents`.

  static auto fields(auto& self) {
    return std::tie(self.status, self.header_names, self.header_values, self.body);
  }
};

/// A run's reply. It is kept with the run, since a duplicate delivery gets it too.
struct reply_record {
  std::string sealed;                    ///< A `reply_message`.
  std::optional<file_contents> contents; ///< A file, or a long text.
  bool is_hidden = false;                ///< Some of it is masked where people see it.

  static auto fields(auto& self) { return std::tie(self.sealed, self.contents, self.is_hidden); }
};

} // namespace reeve
