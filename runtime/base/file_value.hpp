#pragma once

#include "runtime/base/json.hpp"

/// In data a file is the object `{file_id, filename, content_type, size, sha256}`. Anybody can
/// write such an object, so it only names a file: `find_file` says whether a run may use it.
namespace reeve {

inline constexpr std::string_view file_id_prefix = "file_";

[[nodiscard]] bool is_file(const json::value& value);
/// The files at any depth of the value, in order.
std::vector<const json::value*> files_in(const json::value& value);

} // namespace reeve
