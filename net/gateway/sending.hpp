#pragma once

#include "net/gateway/api_call.hpp"
#include "runtime/api/streamed_text.hpp"

#include <functional>

/// Sends replies that may be large, in small pieces and at the client's pace. A failure after the
/// first piece breaks the connection, so a body that ends cleanly is whole. Call these on a worker.
namespace reeve::api {

/// `head` has the status and the headers. A small body goes as an ordinary reply.
void send_reply(api_call& call, server_response head, streamed_text body);
/// Replies 200 with what `make` gives, which runs as `metered_work`.
void send_made(api_call& call, streamed_text::maker make);
/// The same for a page of a list whose rows may be large.
void send_page(api_call& call, std::function<list_page(row_source& rows)> list);

/// Writes to a stream that is open, and runs `written` once all has been sent.
void send_in_stream(api_call& call, streamed_text text, std::function<void()> written);

} // namespace reeve::api
