#include "runtime/documents/errors.hpp"

#include "runtime/base/limits.hpp"
#include "runtime/base/work.hpp"

namespace reeve::documents {

void check_result_size(std::size_t bytes) {
  if (bytes > limits::body_bytes)
    throw resource_limit{fmt::format("the result is larger than the limit of {} MB",
                                     limits::body_bytes / limits::megabyte)};
}

} // namespace reeve::documents
