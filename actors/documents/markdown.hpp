#pragma once

#include <string>
#include <string_view>

namespace reeve::documents {

/// A whole HTML page from GitHub's kind of Markdown. HTML in the source is shown as text.
std::string page_from_markdown(std::string_view markdown);

} // namespace reeve::documents
