#pragma once

#include "runtime/model/call.hpp"

namespace reeve {

/// Without a declared length, a body that was cut off looks complete, also through a proxy that
/// ends its chunks properly. A JSON body reveals it by being incomplete.
bool is_cut_short(const http_response& response);

/// Whether a successful response is labelled as JSON or JSON lines and looks like it, but does not
/// parse. If it were read as text, every condition on its fields would be false.
bool has_broken_json(const http_response& response);

/// Whether a reply has bytes that are neither UTF-8 nor in a charset that it declares.
bool has_unreadable_bytes(const http_response& response);
bool is_labelled_binary(const http_response& response);
/// By its `Content-Disposition`, or else its URL. Empty if neither has a name.
std::string filename_of(const http_response& response);

} // namespace reeve
