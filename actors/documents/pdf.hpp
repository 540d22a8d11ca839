#pragma once

#include <string>
#include <string_view>

namespace reeve::documents {

/// Must come before the process is confined.
void load_pdf_library();

/// The text of each page, by Poppler, with a form feed between pages. A page whose content is a
/// picture is refused, unless `skips_scans`.
std::string read_pdf(std::string_view bytes, bool skips_scans);

} // namespace reeve::documents
