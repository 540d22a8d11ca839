#pragma once

#include "net/clients/http_client.hpp"
#include "net/workers.hpp"

#include <span>

/// Moves files between the store and HTTP calls. The store blocks, and libcurl's thread must not.
namespace reeve {

/// A request's body with its files in their places. It holds one piece of a file at a time.
class streamed_body {
public:
  /// `on_piece` runs on one of the threads, and must lead to `take_piece` on libcurl's. The first
  /// three arguments outlive this.
  streamed_body(const http_request& request, const file_store& files, workers& threads,
                std::function<void(result<std::string>)> on_piece)
      : request_(&request), files_(&files), threads_(&threads), on_piece_(std::move(on_piece)) {}

  [[nodiscard]] std::uint64_t size() const;
  /// Gives how much of `room` it has filled; none if it waits for a piece.
  std::optional<std::size_t> read(std::span<char> room);
  void take_piece(result<std::string> piece);
  [[nodiscard]] const std::optional<std::string>& failure() const { return failure_; }

private:
  void fetch_piece(const file_contents& file);

  const http_request* request_;
  const file_store* files_;
  workers* threads_;
  std::function<void(result<std::string>)> on_piece_;
  std::size_t text_sent_ = 0;
  std::size_t next_file_ = 0;
  std::size_t next_piece_ = 0;
  std::string piece_;
  std::string_view unsent_;
  bool is_fetching_ = false;
  std::optional<std::string> failure_;
};

/// Stores the spooled body as the response's `file`, and then tells the listener.
void store_reply(workers& threads, http_response response, http_listener listener,
                 file_secrecy secrecy);

} // namespace reeve
