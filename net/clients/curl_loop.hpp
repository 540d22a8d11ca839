#pragma once

#include <curl/curl.h>

#include <chrono>
#include <utility>
#include <vector>

namespace reeve {

/// Drives libcurl's transfers from epoll, so transfers that are only waiting cost nothing. Only
/// `wake` may be called from another thread.
class curl_loop {
public:
  using clock = std::chrono::steady_clock;

  /// Past `pooled_connections`, which counts busy ones too, idle connections are closed. Throws if
  /// the system has no descriptor to spare.
  explicit curl_loop(long pooled_connections);
  ~curl_loop();
  curl_loop(const curl_loop&) = delete;
  curl_loop& operator=(const curl_loop&) = delete;

  /// Nothing is sent before the next `run_once`.
  void add(CURL* transfer);
  /// Closes the connection if the transfer has not finished.
  void remove(CURL* transfer);

  /// Sleeps until there is work, a `wake`, or `deadline`, and returns the transfers that finished.
  std::vector<std::pair<CURL*, CURLcode>> run_once(clock::time_point deadline);
  void wake() const;

private:
  static int on_socket(CURL* transfer, curl_socket_t socket, int wanted, void* self, void* unused);
  static int on_timer(CURLM* multi, long milliseconds, void* self);
  void act(curl_socket_t socket, int readiness);

  int epoll_;
  int wakeup_;
  CURLM* multi_ = nullptr;
  clock::time_point timer_ = clock::time_point::max();
};

} // namespace reeve
