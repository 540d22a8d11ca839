#pragma once

#include "runtime/base/json.hpp"

namespace reeve::documents {

/// Carries out the `order` of `send_document_job` in this process. Gives JSON for what it reads,
/// and the file's bytes for what it writes. Throws `document_error` or `resource_limit`.
std::string convert(const json::value& order, std::string_view input);

} // namespace reeve::documents
