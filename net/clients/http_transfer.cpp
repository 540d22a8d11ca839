#include "net/clients/http_transfer.hpp"

#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"
#include "runtime/calls/reply_checks.hpp"
#include "runtime/formats/file_names.hpp"

#include <fmt/core.h>
#include <netdb.h>
#include <sys/socket.h>

#include <utility>

namespace reeve {
namespace {

using kind = call_failure::kind;

constexpr std::size_t max_header_bytes = std::size_t{256} * 1024;
constexpr long connect_seconds = 30;
/// The smallest size that libcurl accepts. Each open transfer has such a buffer.
constexpr long upload_buffer_bytes = 16L * 1024;
/// A write that meets a connection just as the server closes it is in doubt, and some servers close
/// after two idle seconds. libcurl rounds the idle time down, so this means "under two".
constexpr long write_idle_seconds = 1;

/// Headers that say how a message is framed; only the client can get them right.
bool is_framing(std::string_view name) {
  return equals_ignoring_case(name, "content-length") ||
         equals_ignoring_case(name, "transfer-encoding") || equals_ignoring_case(name, "expect") ||
         equals_ignoring_case(name, "accept-encoding");
}

std::string url_part(CURLU* url, CURLUPart part) {
  char* text = nullptr;
  curl_url_get(url, part, &text, CURLU_DEFAULT_PORT);
  const std::unique_ptr<char, decltype(&curl_free)> owner{text, &curl_free};
  return text == nullptr ? "" : text;
}

/// A request by any method but GET and HEAD, or one that a step marked with an `Idempotency-Key`.
bool is_write(const http_request& request) {
  return (request.method != "GET" && request.method != "HEAD") ||
         find_header(request.headers, "idempotency-key");
}

} // namespace

http_transfer::http_transfer(const http_request& request, const http_listener& listener,
                             std::span<const allowed_host> allowed, spool* replies,
                             streamed_body* body)
    : request_(request), listener_(listener), allowed_(allowed), replies_(replies), body_(body) {
  if (!handle_ || !read_target() || !set_headers()) {
    handle_.reset();
    return;
  }
  set_method();
  set_options();
}

/// Uses libcurl's URL parser, so that the address guard checks the host that libcurl will use.
bool http_transfer::read_target() {
  if (curl_url_set(url_.get(), CURLUPART_URL, request_.url.c_str(), 0) != CURLUE_OK)
    return false;
  host_ = url_part(url_.get(), CURLUPART_HOST);
  port_ = static_cast<std::uint16_t>(
      std::strtoul(url_part(url_.get(), CURLUPART_PORT).c_str(), nullptr, 10));
  return true;
}

bool http_transfer::set_headers() {
  // To libcurl, `Name:` suppresses its default header and `Name;` sends an empty value.
  std::vector<std::string> lines{"Expect:"};
  const bool plain = find_header(request_.headers, "accept-encoding") == "identity";
  lines.emplace_back(plain ? "Accept-Encoding: identity" : "Accept-Encoding: gzip, deflate");
  if (!find_header(request_.headers, "content-type"))
    lines.emplace_back("Content-Type:");
  for (const auto& [name, value] : request_.headers)
    if (!is_framing(name))
      lines.push_back(trim(value).empty() ? name + ';' : fmt::format("{}: {}", name, value));
  for (const auto& line : lines) {
    auto* list = curl_slist_append(headers_.get(), line.c_str());
    if (list == nullptr)
      return false;
    if (!headers_)
      headers_.reset(list);
  }
  return true;
}

void http_transfer::set_method() {
  const auto& method = request_.method;
  if (method == "HEAD") {
    curl_easy_setopt(handle(), CURLOPT_NOBODY, 1L);
    return;
  }
  curl_easy_setopt(handle(), CURLOPT_CUSTOMREQUEST, method.c_str());
  if (body_ != nullptr) {
    curl_easy_setopt(handle(), CURLOPT_POST, 1L);
    curl_easy_setopt(handle(), CURLOPT_READFUNCTION, &on_read);
    curl_easy_setopt(handle(), CURLOPT_READDATA, this);
    curl_easy_setopt(handle(), CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body_->size()));
  } else if (!request_.body.empty() || method == "POST" || method == "PUT" || method == "PATCH") {
    curl_easy_setopt(handle(), CURLOPT_POSTFIELDS, request_.body.data());
    curl_easy_setopt(handle(), CURLOPT_POSTFIELDSIZE_LARGE,
                     static_cast<curl_off_t>(request_.body.size()));
  }
}

void http_transfer::set_options() {
  const auto set = [this](CURLoption option, auto value) {
    curl_easy_setopt(handle(), option, value);
  };
  set(CURLOPT_CURLU, url_.get());
  set(CURLOPT_HTTPHEADER, headers_.get());
  set(CURLOPT_USERAGENT, "Reeve/" REEVE_VERSION);
  // libcurl's own decoding would accept truncated compressed data as complete.
  set(CURLOPT_HTTP_CONTENT_DECODING, 0L);
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_PROXY, "");
  // HTTP/1.1 gives each call its own connection, so one call's failure cannot affect another.
  set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  set(CURLOPT_CONNECTTIMEOUT, connect_seconds);
  set(CURLOPT_TCP_KEEPALIVE, 1L);
  set(CURLOPT_UPLOAD_BUFFERSIZE, upload_buffer_bytes);
  set(CURLOPT_NOSIGNAL, 1L);
  // Closing a call must not wait for its name lookup.
  set(CURLOPT_QUICK_EXIT, 1L);
  // With the bundle alone, libcurl parses the certificates once and not for every connection.
  set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  if (is_write(request_))
    set(CURLOPT_MAXAGE_CONN, write_idle_seconds);

  set(CURLOPT_ERRORBUFFER, error_.data());
  set(CURLOPT_OPENSOCKETFUNCTION, &on_open_socket);
  set(CURLOPT_PREREQFUNCTION, &on_before_send);
  set(CURLOPT_HEADERFUNCTION, &on_header);
  set(CURLOPT_WRITEFUNCTION, &on_body);
  for (const auto option :
       {CURLOPT_OPENSOCKETDATA, CURLOPT_PREREQDATA, CURLOPT_HEADERDATA, CURLOPT_WRITEDATA})
    set(option, this);
}

bool http_transfer::admit(std::string_view address) {
  // libcurl silently resends a request when a reused connection dies before any response.
  if (may_have_sent_ && is_write(request_)) {
    stopped_resend_ = true;
    return false;
  }
  if (request_.trusted_host)
    return true;
  const auto resolved = parse_ip_address(address.substr(0, address.find('%')));
  refusal_ = resolved ? refuse_address(*resolved, host_, port_, allowed_)
                      : fault{fmt::format("the address of {} cannot be told", host_)};
  admitted_any_ = admitted_any_ || !refusal_;
  return !refusal_;
}

curl_socket_t http_transfer::on_open_socket(void* self, curlsocktype /*purpose*/,
                                            curl_sockaddr* peer) {
  std::array<char, NI_MAXHOST> address{};
  getnameinfo(&peer->addr, peer->addrlen, address.data(), address.size(), nullptr, 0,
              NI_NUMERICHOST);
  if (!static_cast<http_transfer*>(self)->admit(address.data()))
    return CURL_SOCKET_BAD;
  return socket(peer->family, peer->socktype | SOCK_CLOEXEC, peer->protocol);
}

/// Checks the address again, because a trusted call may have opened the pooled connection.
int http_transfer::on_before_send(void* self, char* peer, char* /*local*/, int /*peer_port*/,
                                  int /*local_port*/) {
  auto& transfer = *static_cast<http_transfer*>(self);
  if (!transfer.admit(peer))
    return CURL_PREREQFUNC_ABORT;
  transfer.may_have_sent_ = true;
  return CURL_PREREQFUNC_OK;
}

std::size_t http_transfer::on_read(char* room, std::size_t /*one*/, std::size_t size, void* self) {
  auto& body = *static_cast<http_transfer*>(self)->body_;
  if (body.failure())
    return CURL_READFUNC_ABORT;
  return body.read({room, size}).value_or(CURL_READFUNC_PAUSE);
}

std::size_t http_transfer::on_header(char* bytes, std::size_t /*one*/, std::size_t size,
                                     void* self) {
  auto& transfer = *static_cast<http_transfer*>(self);
  transfer.header_bytes_ += size;
  if (transfer.header_bytes_ > max_header_bytes) {
    transfer.too_large_ = true;
    return 0;
  }
  auto& headers = transfer.response_.headers;
  const std::string_view line{bytes, size};
  if (line.starts_with("HTTP/"))
    headers.clear(); // They belonged to an interim response.
  else if ((line.starts_with(' ') || line.starts_with('\t')) && !headers.empty())
    headers.back().second.append(" ").append(trim(line));
  else if (trim(line).empty())
    return transfer.take_head() ? size : 0;
  else if (const auto colon = line.find(':'); colon != std::string_view::npos)
    headers.emplace_back(to_lower(trim(line.substr(0, colon))), trim(line.substr(colon + 1)));
  return size;
}

std::size_t http_transfer::on_body(char* bytes, std::size_t /*one*/, std::size_t size, void* self) {
  constexpr std::size_t portion = std::size_t{128} * 1024;
  auto& transfer = *static_cast<http_transfer*>(self);
  if (transfer.line_ != nullptr && transfer.read_in_turn_ >= portion) {
    if (!std::exchange(transfer.is_paused_, true))
      transfer.line_->push_back(transfer.handle());
    return CURL_WRITEFUNC_PAUSE;
  }
  transfer.read_in_turn_ += size;
  return transfer.take_body({bytes, size}) ? size : 0;
}

CURLcode http_transfer::resume() {
  read_in_turn_ = 0;
  is_paused_ = false;
  return curl_easy_pause(handle(), CURLPAUSE_CONT);
}

void http_transfer::read_head() {
  long status = 0;
  curl_easy_getinfo(handle(), CURLINFO_RESPONSE_CODE, &status);
  response_.status = static_cast<int>(status);
  response_.url = request_.url;
  const auto type = to_lower(find_header(response_.headers, "content-type").value_or(""));
  streaming_ = listener_.streamed && status / 100 == 2 && type.starts_with("text/event-stream");
}

void http_transfer::choose_decoding() {
  const auto encoding = to_lower(find_header(response_.headers, "content-encoding").value_or(""));
  if (encoding == "gzip" || encoding == "x-gzip" || encoding == "deflate")
    inflater_.emplace(encoding == "deflate");
  else if (!encoding.empty() && encoding != "identity" && encoding != "none")
    undecodable_ = fault{fmt::format("it is in the encoding \"{}\", which was not asked for",
                                     shorten(to_valid_utf8(encoding), 40))};
}

/// False if the body that it announces is too large.
bool http_transfer::take_head() {
  read_head();
  if (response_.status < 200 || request_.method == "HEAD")
    return true;
  const auto type = media_type::parse(find_header(response_.headers, "content-type").value_or(""));
  if (response_.status < 300 && replies_ != nullptr &&
      (request_.as_file == large_replies::all ||
       (request_.as_file == large_replies::binary && type.may_be_binary())))
    most_bytes_ = limits::file_bytes;
  const std::string length{find_header(response_.headers, "content-length").value_or("")};
  too_large_ = std::strtoull(length.c_str(), nullptr, 10) > most_bytes_;
  return !too_large_;
}

bool http_transfer::take_body(std::string_view bytes) {
  if (!std::exchange(has_body_, true))
    choose_decoding();
  if (undecodable_)
    return false;
  if (!inflater_)
    return take_plain(bytes);
  undecodable_ =
      inflater_->feed(bytes, [this](std::string_view piece) { return take_plain(piece); });
  return !undecodable_ && !too_large_ && !unkept_ && !closed_by_listener_;
}

bool http_transfer::take_plain(std::string_view bytes) {
  if (streaming_) {
    closed_by_listener_ = closed_by_listener_ || !listener_.streamed(response_, bytes);
    return !closed_by_listener_;
  }
  const auto size = (spooled_ ? spooled_->size() : response_.body.size()) + bytes.size();
  too_large_ = too_large_ || size > most_bytes_;
  if (too_large_ || unkept_)
    return false;
  if (spooled_) {
    unkept_ = spooled_->append(bytes);
    return !unkept_;
  }
  response_.body.append(bytes);
  if (replies_ != nullptr && size > small_call_bytes) {
    spooled_ = replies_->open();
    unkept_ = spooled_->append(std::exchange(response_.body, {}));
  }
  return !unkept_;
}

call_failure http_transfer::classify(CURLcode code) const {
  const auto failure = [this](kind what, bool passing, std::string_view pattern,
                              const auto& detail) {
    return call_failure{
        what, to_valid_utf8(fmt::format(fmt::runtime(pattern), host_, port_, detail)), passing, {}};
  };
  const std::string_view detail = error_[0] != '\0' ? error_.data() : curl_easy_strerror(code);
  if (!may_have_sent_ && refusal_ && !admitted_any_)
    return {kind::forbidden, to_valid_utf8(refusal_->message), false, {}};
  if (!may_have_sent_ && code == CURLE_URL_MALFORMAT)
    return failure(kind::forbidden, false, "{}:{} is no usable host: {}", detail);
  if (!may_have_sent_)
    return failure(kind::not_sent,
                   code != CURLE_PEER_FAILED_VERIFICATION && code != CURLE_SSL_CACERT_BADFILE,
                   "could not connect to {}:{}: {}", detail);
  if (header_bytes_ > max_header_bytes)
    return failure(kind::unusable, false, "the reply from {}:{} has more than {} KB of headers",
                   max_header_bytes / 1024);
  if (body_ != nullptr && body_->failure())
    return failure(kind::lost, true, "the request to {}:{} was broken off: {}", *body_->failure());
  if (too_large_ && most_bytes_ == limits::file_bytes)
    return failure(kind::unusable, false, "the reply from {}:{} is too large: {}",
                   file_too_large());
  if (too_large_)
    return failure(kind::unusable, false,
                   "the reply from {}:{} is larger than {} MB; ask for less, use paginate, or "
                   "take it with `response: file`",
                   limits::body_bytes / limits::megabyte);
  if (unkept_)
    return failure(kind::unusable, true, "Reeve cannot keep the reply from {}:{}: {}",
                   unkept_->message);
  if (undecodable_)
    return failure(kind::unusable, false, "the reply from {}:{} cannot be inflated: {}",
                   undecodable_->message);
  if (code == CURLE_OK)
    return failure(kind::lost, true, "the reply from {}:{} was cut short: {}",
                   inflater_ && inflater_->is_unfinished() ? "its compressed data ends early"
                                                           : "its JSON ends early");
  return failure(kind::lost, true, "the connection to {}:{} broke after the request was sent: {}",
                 stopped_resend_ ? "closed without a reply" : detail);
}

result<http_response, call_failure> http_transfer::finish(CURLcode code) {
  if (code != CURLE_OK && !closed_by_listener_)
    return classify(code);
  read_head();
  if (response_.status < 200)
    return classify(CURLE_GOT_NOTHING);
  if (!closed_by_listener_ &&
      ((inflater_ && inflater_->is_unfinished()) || is_cut_short(response_)))
    return classify(CURLE_OK);
  // Scanning a spooled body would hold up this thread, so `unspooled` tests whether it is whole.
  response_.spooled = std::move(spooled_);
  return std::move(response_);
}

} // namespace reeve
