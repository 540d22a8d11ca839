#include "net/http/wire.hpp"

#include "runtime/base/text.hpp"
#include "runtime/formats/form.hpp"

#include <boost/beast/core/buffers_range.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/message.hpp>
#include <boost/beast/http/serializer.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ctime>

namespace reeve {
namespace {

namespace http = boost::beast::http;
using response_head = http::response<http::empty_body>;

/// Beast keeps the length of a header in 16 bits, and throws if it does not fit.
constexpr std::size_t max_header_bytes = 65'000;
constexpr std::size_t max_segments = 256;
constexpr std::size_t max_parameters = 1000;

/// Beast has phrases too, but older ones than RFC 9110's, and these are also the titles of
/// problems.
struct phrase {
  int status;
  std::string_view text;
};

constexpr auto phrases = std::to_array<phrase>({
    {200, "OK"},
    {201, "Created"},
    {202, "Accepted"},
    {204, "No Content"},
    {301, "Moved Permanently"},
    {302, "Found"},
    {303, "See Other"},
    {304, "Not Modified"},
    {307, "Temporary Redirect"},
    {308, "Permanent Redirect"},
    {400, "Bad Request"},
    {401, "Unauthorized"},
    {402, "Payment Required"},
    {403, "Forbidden"},
    {404, "Not Found"},
    {405, "Method Not Allowed"},
    {406, "Not Acceptable"},
    {408, "Request Timeout"},
    {409, "Conflict"},
    {410, "Gone"},
    {412, "Precondition Failed"},
    {413, "Content Too Large"},
    {415, "Unsupported Media Type"},
    {422, "Unprocessable Content"},
    {428, "Precondition Required"},
    {429, "Too Many Requests"},
    {431, "Request Header Fields Too Large"},
    {500, "Internal Server Error"},
    {501, "Not Implemented"},
    {502, "Bad Gateway"},
    {503, "Service Unavailable"},
    {504, "Gateway Timeout"},
    {507, "Insufficient Storage"},
});

std::string_view current_date() {
  thread_local std::time_t formatted_at = -1;
  thread_local std::array<char, 40> text{};
  if (const auto now = std::time(nullptr); now != formatted_at) {
    std::tm parts{};
    std::strftime(text.data(), text.size(), "%a, %d %b %Y %H:%M:%S GMT", gmtime_r(&now, &parts));
    formatted_at = now;
  }
  return text.data();
}

/// Beast sends a header as it is given, so line breaks become spaces here. Otherwise a value could
/// begin another header, or the body.
std::string without_line_breaks(std::string_view text) {
  std::string line{text};
  std::ranges::replace_if(
      line,
      [](char character) { return character == '\r' || character == '\n' || character == '\0'; },
      ' ');
  return line;
}

response_head common_head(int status, framing frame) {
  response_head head;
  head.result(static_cast<unsigned>(status));
  head.reason(reason_phrase(status));
  head.insert(http::field::date, current_date());
  head.insert("X-Content-Type-Options", "nosniff");
  if (!frame.keep_alive)
    head.insert(http::field::connection, "close");
  else if (frame.http_1_0)
    head.insert(http::field::connection, "keep-alive");
  return head;
}

/// The connection writes the body itself, so the serializer is split and stops after the head.
void serialize_head(std::string& out, const response_head& head) {
  http::response_serializer<http::empty_body> serializer{head};
  serializer.split(true);
  boost::beast::error_code error;
  while (!error && !serializer.is_header_done()) {
    const auto before = out.size();
    serializer.next(error, [&out](boost::beast::error_code& /*error*/, const auto& buffers) {
      for (const auto buffer : boost::beast::buffers_range_ref(buffers))
        out.append(static_cast<const char*>(buffer.data()), buffer.size());
    });
    serializer.consume(out.size() - before);
  }
}

/// Clients that think they speak to a proxy send the whole URL.
std::string_view without_origin(std::string_view target) {
  for (const std::string_view scheme : {"http://", "https://"})
    if (equals_ignoring_case(target.substr(0, scheme.size()), scheme))
      return target.substr(std::min(target.find_first_of("/?", scheme.size()), target.size()));
  return target;
}

} // namespace

std::string_view reason_phrase(int status) {
  for (const auto& known : phrases)
    if (known.status == status)
      return known.text;
  return status < 400 ? "OK" : "Error";
}

std::optional<fault> read_target(std::string_view target, request& into) {
  target = without_origin(target);
  const auto path = target.substr(0, target.find('?'));
  if (!path.empty() && !path.starts_with('/'))
    return fault{"the request's path must begin with a slash"};
  into.path = path.empty() ? "/" : path;
  into.query_text = target.substr(path.size());
  for (const auto segment : split(path, '/'))
    if (!segment.empty())
      into.segments.push_back(to_valid_utf8(percent_decode(segment, false)));
  if (into.segments.size() > max_segments)
    return fault{fmt::format("the path has more than {} segments", max_segments)};

  auto pairs = split_form(target.substr(std::min(path.size() + 1, target.size())), max_parameters);
  if (!pairs)
    return fault{fmt::format("the query has more than {} parameters", max_parameters)};
  if (std::ranges::any_of(*pairs, [](const auto& pair) {
        return !is_valid_utf8(pair.first) || !is_valid_utf8(pair.second);
      }))
    return fault{"the query is not UTF-8 once its percent signs are decoded"};
  into.query = *std::move(pairs);
  return std::nullopt;
}

bool has_oversized_header(const server_response& response) {
  return std::ranges::any_of(response.headers, [](const auto& header) {
    return header.first.size() + header.second.size() > max_header_bytes;
  });
}

bool append_head(std::string& out, const server_response& response, framing frame) {
  const bool has_body = response.status != 204 && response.status != 304;
  auto head = common_head(response.status, frame);
  if (has_body && !response.content_type.empty())
    head.insert(http::field::content_type, without_line_breaks(response.content_type));
  if (has_body)
    head.insert(http::field::content_length, std::to_string(response.body.size()));
  // A request with a cookie has no Authorization header, so a shared cache could otherwise serve
  // its response to other people.
  if (!find_header(response.headers, "Cache-Control"))
    head.insert(http::field::cache_control, "no-store");
  for (const auto& [name, value] : response.headers)
    head.insert(without_line_breaks(name), without_line_breaks(value));
  serialize_head(out, head);
  return has_body && !frame.head_only;
}

void append_stream_head(std::string& out, const server_response& response, framing frame) {
  auto head = common_head(response.status, frame);
  if (!response.content_type.empty())
    head.insert(http::field::content_type, without_line_breaks(response.content_type));
  for (const auto& [name, value] : response.headers)
    head.insert(without_line_breaks(name), without_line_breaks(value));
  // Caches and nginx would otherwise hold the pieces back.
  head.insert(http::field::cache_control, "no-store");
  head.insert("X-Accel-Buffering", "no");
  if (!frame.http_1_0)
    head.insert(http::field::transfer_encoding, "chunked");
  serialize_head(out, head);
}

void append_stream_piece(std::string& out, std::string_view piece, framing frame) {
  if (frame.http_1_0)
    out += piece;
  else if (!piece.empty()) // An empty chunk would end the body.
    out.append(fmt::format("{:x}\r\n", piece.size())).append(piece).append("\r\n");
}

void append_stream_end(std::string& out, framing frame) {
  if (!frame.http_1_0)
    out += "0\r\n\r\n";
}

} // namespace reeve
