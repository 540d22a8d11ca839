#pragma once

#include "runtime/calls/call.hpp"

namespace reeve::openai_chat {

/// The Chat Completions request, not streamed, with nothing optional in it.
http_request write_request(const model_request& request);

/// A `model_reply`, or the provider's refusal. A success that is no completion is `lost`, since it
/// may have been billed.
call_outcome read_response(const http_response& response, instant now);

} // namespace reeve::openai_chat
