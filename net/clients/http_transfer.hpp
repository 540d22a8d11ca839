#pragma once

#include "net/clients/file_transfers.hpp"
#include "net/clients/http_client.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/formats/inflater.hpp"

#include <curl/curl.h>

#include <array>
#include <deque>
#include <memory>
#include <span>

namespace reeve {

/// One request to one URL, as a libcurl transfer. It connects only where the address guard lets it,
/// and sends a write at most once.
class http_transfer {
public:
  /// The arguments outlive the transfer. The request's URL is clean and its headers are checked.
  /// `replies` may be null, and `body` is unless the request has files.
  http_transfer(const http_request& request, const http_listener& listener,
                std::span<const allowed_host> allowed, spool* replies, streamed_body* body);
  http_transfer(const http_transfer&) = delete;
  http_transfer& operator=(const http_transfer&) = delete;

  /// Null if libcurl cannot make this request.
  [[nodiscard]] CURL* handle() const { return handle_.get(); }
  /// Whether any byte of the request may have been sent.
  [[nodiscard]] bool may_have_sent() const { return may_have_sent_; }

  /// libcurl would read one fast download for as long as it has data, while small calls wait. So
  /// after each portion of its reply the transfer pauses, and joins the end of `line`.
  void take_turns_in(std::deque<CURL*>& line) { line_ = &line; }
  [[nodiscard]] bool is_paused() const { return is_paused_; }
  /// Lets it read its next portion. Any code but `CURLE_OK` ends the transfer.
  [[nodiscard]] CURLcode resume();

  /// The outcome of the finished transfer.
  [[nodiscard]] result<http_response, call_failure> finish(CURLcode code);

private:
  bool read_target();
  bool set_headers();
  void set_method();
  void set_options();
  bool admit(std::string_view address);
  void read_head();
  void choose_decoding();
  bool take_head();
  bool take_body(std::string_view bytes);
  bool take_plain(std::string_view bytes);
  /// `CURLE_OK` stands for a response that libcurl accepted but that turned out to be truncated.
  [[nodiscard]] call_failure classify(CURLcode code) const;

  static curl_socket_t on_open_socket(void* self, curlsocktype purpose, curl_sockaddr* peer);
  static int on_before_send(void* self, char* peer, char* local, int peer_port, int local_port);
  static std::size_t on_read(char* room, std::size_t one, std::size_t size, void* self);
  static std::size_t on_header(char* bytes, std::size_t one, std::size_t size, void* self);
  static std::size_t on_body(char* bytes, std::size_t one, std::size_t size, void* self);

  const http_request& request_;
  const http_listener& listener_;
  std::span<const allowed_host> allowed_;
  spool* replies_;
  streamed_body* body_;
  std::string host_;
  std::uint16_t port_ = 0;

  std::deque<CURL*>* line_ = nullptr;
  std::size_t read_in_turn_ = 0;
  bool is_paused_ = false;
  bool may_have_sent_ = false;
  bool stopped_resend_ = false;
  bool has_body_ = false;
  bool streaming_ = false;
  bool closed_by_listener_ = false;
  bool too_large_ = false;
  bool admitted_any_ = false;
  std::optional<fault> refusal_;
  std::optional<inflater> inflater_;
  std::optional<fault> undecodable_;
  std::size_t header_bytes_ = 0;
  std::size_t most_bytes_ = limits::body_bytes; ///< Of the reply's body.
  http_response response_;
  std::shared_ptr<growing_reply> spooled_;
  std::optional<fault> unkept_;

  // The handle points into the other three, so it is destroyed first.
  std::array<char, CURL_ERROR_SIZE> error_{};
  std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url_{curl_url(), &curl_url_cleanup};
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr,
                                                                       &curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{curl_easy_init(), &curl_easy_cleanup};
};

} // namespace reeve
