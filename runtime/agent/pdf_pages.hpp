#pragma once

#include <cstddef>
#include <string_view>

namespace reeve {

/// Counts a PDF's page objects without parsing it, which is good enough to reckon its tokens. Zero
/// if none can be seen, as when they are encrypted.
std::size_t count_pdf_pages(std::string_view bytes);

} // namespace reeve
