#pragma once

#include "net/http/exchange.hpp"
#include "runtime/base/result.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace reeve {

/// What a request decides about the form of its response.
struct framing {
  bool head_only = false;
  bool http_1_0 = false; ///< HTTP/1.0 has no chunks, so a stream ends by closing.
  bool keep_alive = false;
};

std::string_view reason_phrase(int status);

/// Fills in the path, segments and query. Empty segments are dropped, and their decoded bytes
/// that are not UTF-8 become U+FFFD. In the query, which is data, such bytes are a fault.
std::optional<fault> read_target(std::string_view target, request& into);

/// Such a response cannot be sent, and `append_head` must not be given it.
bool has_oversized_header(const server_response& response);

/// Appends the status line and headers, and says whether the body is to follow them.
bool append_head(std::string& out, const server_response& response, framing frame);
void append_stream_head(std::string& out, const server_response& response, framing frame);
void append_stream_piece(std::string& out, std::string_view piece, framing frame);
void append_stream_end(std::string& out, framing frame);

} // namespace reeve
