#pragma once

#include "runtime/formats/charset.hpp"

#include <optional>
#include <string>
#include <string_view>

/// What a file is called, and what it is taken for, when nobody has said.
namespace reeve {

inline constexpr std::string_view unknown_content_type = "application/octet-stream";

/// By the name's extension.
std::string content_type_for(std::string_view filename);
/// Such as `file.pdf`.
std::string filename_for(std::string_view content_type);

/// The name that a `Content-Disposition` gives, decoded if it is `filename*`.
std::optional<std::string> filename_in(const media_type& disposition);
/// The value of a `Content-Disposition` header, whatever characters the name has.
std::string attachment_header(std::string_view filename);

/// The message for a file past `limits::file_bytes`.
std::string file_too_large();

} // namespace reeve
