#pragma once

#include "runtime/expression/reader.hpp"

#include <functional>
#include <string_view>

namespace reeve {

/// One `| filter` of a template, with its arguments already read and checked.
struct transform {
  /// Its faults continue a sentence that begins with the filter's name.
  using function = std::function<result<json::value>(const json::value&)>;

  std::string_view name;
  function apply;
};

/// Reads a filter's name and arguments. After a fault in `reader` the result must not be used.
transform read_transform(expression_reader& reader);

/// Reads an argument whose quotes are optional, such as a duration, unit or zone.
std::string read_loose_argument(expression_reader& reader);

/// Each reads what stands between the brackets of one filter over times.
transform::function read_add(expression_reader& reader);
transform::function read_start_of(expression_reader& reader);
transform::function read_date(expression_reader& reader);
transform::function read_parse_time(expression_reader& reader);
transform::function read_unix(expression_reader& reader);

} // namespace reeve
