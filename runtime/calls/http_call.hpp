#pragma once

#include "runtime/model/call.hpp"
#include "runtime/model/request_template.hpp"

namespace reeve {

/// Why this header cannot be sent, if it cannot. The fault never quotes the value.
std::optional<fault> check_header(std::string_view name, std::string_view value);

/// Text is sent as UTF-8, and under another label only its ASCII would be read rightly.
std::optional<fault> check_charset(const http_request& request);

/// A query cannot say "none of them", so a call whose query has an empty list must not be sent.
std::optional<fault> check_filters(const json::value& query);

/// The clean URL `url`, with the members of `fields` added to its query.
result<std::string> with_query(std::string url, const json::value& fields);

/// Encodes `body`, and names its type unless the request's headers do.
result<http_request> with_body(http_request request, request_encoding encoding,
                               const json::value& body);

/// Fills in the templates. Equal data gives an equal request, byte for byte.
result<http_request> render_request(const request_template& http, const scope& data);

/// The request as an approver and the transcript see it: `{method, url, headers, body}`, with the
/// body as a value, not yet encoded, and the values of secret-looking headers hidden.
result<json::value> describe_request(const request_template& http, const scope& data);

/// `{url, query, headers, body}` as far as they are known yet, escaped as they will be sent.
result<json::value> preview_request(request_template http, const scope& data,
                                    const path_test& is_known);

/// `{status, headers, body}`. The body is parsed if it is JSON or JSON lines, and is otherwise
/// text.
json::value response_to_json(const http_response& response);

/// Whether this status is temporary, so that a later attempt may get a different response.
bool is_passing_status(int status);

/// What `retry-after-ms` or `Retry-After` asks for, in seconds or as a date.
std::optional<duration> retry_after(const header_list& headers, instant now);

} // namespace reeve
