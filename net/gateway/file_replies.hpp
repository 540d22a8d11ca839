#pragma once

#include "net/gateway/api_call.hpp"

namespace reeve::api {

/// Sends the file as the body, a piece at a time and at the client's pace. `head` has the status,
/// and the headers with a `Content-Type`. A failure after the first piece breaks the connection.
/// For a worker.
void send_file(api_call& call, server_response head, file_contents file);

/// The head of a reply that a browser saves, and never shows or runs.
server_response attachment_head(const stored_file& file);

} // namespace reeve::api
