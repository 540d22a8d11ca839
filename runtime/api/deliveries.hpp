#pragma once

#include "runtime/api/previews.hpp"
#include "runtime/policy/masker.hpp"
#include "runtime/records/automation.hpp"

/// The delivery log as the API shows it.
namespace reeve {

/// None if there is none, or it is older than the log.
std::optional<delivery_record> find_delivery(row_source& rows, const delivery_id& id, instant now);

/// None if the body was not kept, or its run has since been erased.
std::optional<payload_record> payload_of(row_source& rows, const delivery_id& id,
                                         const delivery_record& delivery);

std::string view_delivery(const delivery_id& id, const delivery_record& delivery,
                          std::string_view automation);
/// With its payload, headers and query, if they were kept.
large_text view_whole_delivery(row_source& rows, const delivery_id& id,
                               const delivery_record& delivery, std::string_view automation,
                               const masker& secrets, preview_size most);

} // namespace reeve
