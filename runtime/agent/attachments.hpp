#pragma once

#include "runtime/model/call.hpp"

#include <span>

/// What a model can be shown of a file.
namespace reeve {

/// Goes by the bytes, since senders label files carelessly. A fault says why no model takes them.
result<attached_file> to_attachment(stored_file file, std::string_view bytes);

/// Of a file that `to_attachment` has taken as text.
result<std::string> attached_text(const stored_file& file, std::string_view bytes);

/// The files' ids, names, types and sizes, as outside data.
std::string list_attachments(std::span<const attached_file> files);

} // namespace reeve
