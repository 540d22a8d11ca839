#pragma once

// Private to server.cpp, so that Asio's sockets and Beast's parser are compiled only once.

#include "net/http/server.hpp"
#include "net/http/wire.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"
#include "runtime/formats/file_names.hpp"

#include <boost/beast/http/basic_parser.hpp>
#include <fmt/core.h>

#include <algorithm>

namespace reeve {

inline constexpr std::size_t max_head_bytes = std::size_t{64} * 1024;

/// Parses one request directly into a `request`, and enforces the size limits.
class request_parser final : public boost::beast::http::basic_parser<true> {
public:
  explicit request_parser(const server_options& options) : options_(&options) {
    header_limit(max_head_bytes);
    body_limit(boost::none);
  }

  /// Takes the next piece, such as the head or a chunk. Zero means that more input is needed.
  std::size_t feed(std::string_view input) {
    const bool in_head = !is_header_done();
    error_code error;
    const auto used = put(boost::asio::const_buffer{input.data(), input.size()}, error);
    const bool starved = error == parse_error::need_more;
    if (error == parse_error::header_limit ||
        (in_head && head_bytes_ + (starved ? input.size() : used) > max_head_bytes))
      refuse(431, "the headers are larger than 64 KB");
    else if (error == parse_error::body_limit)
      refuse_length();
    else if (error && !starved)
      refuse(400, "the request is not valid HTTP/1.1: " + error.message());
    else if (starved && input.size() - used >= max_head_bytes)
      refuse(400, "a chunk's header or the trailers are larger than 64 KB");
    head_bytes_ += in_head ? used : 0;
    return used;
  }

  /// How much of the body may be in memory. Only once the head has been read.
  [[nodiscard]] std::size_t most_body_bytes() const {
    const auto declared = content_length().value_or(limits::body_bytes);
    return is_streaming || declared > limits::body_bytes ? streamed_piece_bytes : declared;
  }
  /// Whether the handler must take what has come of the body, before more can be read.
  [[nodiscard]] bool is_full() const {
    return may_stream_ && !is_done() && message.body.size() >= most_body_bytes();
  }

  request message;
  framing frame;
  bool expects_continue = false;
  bool is_streaming = false; ///< The handler has the request, and takes its body in pieces.
  std::optional<server_response> refusal;

private:
  using error_code = boost::beast::error_code;
  using parse_error = boost::beast::http::error;
  using field = boost::beast::http::field;
  using text = boost::beast::string_view;

  static constexpr std::size_t max_headers = 256;
  static constexpr std::size_t streamed_piece_bytes = 4 * limits::megabyte;

  void refuse_length() {
    refuse(413, may_stream_ ? file_too_large()
                            : fmt::format("the body is larger than {} MB",
                                          limits::body_bytes / limits::megabyte));
  }

  void refuse(int status, std::string_view detail) {
    if (!refusal)
      refusal = problem(status, detail);
  }

  void on_request_impl(boost::beast::http::verb /*known*/, text method, text target, int version,
                       error_code& /*error*/) override {
    frame.head_only = method == "HEAD";
    frame.http_1_0 = version == 10;
    message.method = frame.head_only ? "GET" : std::string_view{method};
    message.is_head = frame.head_only;
    message.headers.reserve(16);
    if (const auto bad = read_target(target, message))
      refuse(400, bad->message);
  }

  void on_field_impl(field known, text name, text value, error_code& /*error*/) override {
    // Trailers are dropped, so that they cannot be mistaken for headers.
    if (is_header_done())
      return;
    if (message.headers.size() == max_headers)
      return refuse(431, fmt::format("the request has more than {} headers", max_headers));
    // Beast would take any other coding for "no body", and then read the body as a request.
    if (known == field::transfer_encoding && !equals_ignoring_case(value, "chunked"))
      refuse(400, "the only Transfer-Encoding supported is chunked");
    if (known == field::expect)
      expects_continue = !frame.http_1_0 && equals_ignoring_case(value, "100-continue");
    message.headers.emplace_back(to_lower(name), std::string_view{value});
  }

  void on_header_impl(error_code& /*error*/) override {
    frame.keep_alive = keep_alive();
    const auto declared = content_length().value_or(0);
    may_stream_ = (chunked() || declared > limits::body_bytes) && options_->may_stream(message);
    const auto most = limits::body_bytes + (may_stream_ ? limits::file_bytes : 0);
    body_limit(most);
    if (declared > most)
      refuse_length();
  }

  std::size_t on_body_impl(text piece, error_code& /*error*/) override {
    if (may_stream_)
      piece = piece.substr(0, most_body_bytes() - message.body.size());
    // The buffer grows with the bytes received, not the declared length. Copying a large one would
    // hold up the server's thread, so that gets its full size at once; untouched pages cost
    // nothing.
    const auto needed = message.body.size() + piece.size();
    if (needed > message.body.capacity())
      message.body.reserve(needed > limits::least_blob_bytes
                               ? most_body_bytes()
                               : std::min(needed * 4, most_body_bytes()));
    message.body.append(piece.data(), piece.size());
    return piece.size();
  }

  std::size_t on_chunk_body_impl(std::uint64_t /*left*/, text piece, error_code& error) override {
    return on_body_impl(piece, error);
  }

  void on_response_impl(int, text, int, error_code&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, error_code&) override {}
  void on_chunk_header_impl(std::uint64_t, text, error_code&) override {}
  void on_finish_impl(error_code&) override {}

  const server_options* options_;
  bool may_stream_ = false;
  std::size_t head_bytes_ = 0;
};

} // namespace reeve
