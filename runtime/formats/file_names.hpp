#pragma once

#include <string>
#include <string_view>

/// What a file is called, and what it is taken for, when nobody has said.
namespace reeve {

inline constexpr std::string_view unknown_content_type = "application/octet-stream";

/// By the name's extension.
std::string content_type_for(std::string_view filename);
/// Such as `file.pdf`.
std::string filename_for(std::string_view content_type);

/// The value of a `Content-Disposition` header, whatever characters the name has.
std::string attachment_header(std::string_view filename);

} // namespace reeve
