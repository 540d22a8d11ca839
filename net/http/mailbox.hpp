#pragma once

#include "net/http/exchange.hpp"
#include "runtime/policy/body_room.hpp"

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <variant>
#include <vector>

namespace reeve {

class connection;

/// One call of an `exchange` method, on its way to the server's thread.
struct connection_command {
  struct open_stream {
    server_response head;
  };
  struct write {
    std::string piece;
    std::function<void()> written;
  };
  struct close_stream {};
  struct hold {
    duration span;
    std::function<void(bool stopping)> expired;
  };
  struct read_more {
    exchange::body_taker take;
  };
  using action = std::variant<server_response, open_stream, write, close_stream, hold, read_more>;

  std::weak_ptr<connection> target;
  std::uint64_t request_number = 0; ///< Which request of the connection it is for.
  action what;
  body_room::ticket ended_body = 0; ///< If set, the command only gives that body's room back.
};

/// All that exchanges share with the server, which they may outlive. Safe on any thread.
class mailbox {
public:
  /// `wake` runs when a command arrives in an empty mailbox, so a burst costs one wake-up.
  explicit mailbox(std::function<void()> wake) : wake_(std::move(wake)) {}

  void send(connection_command next);
  /// Swaps the waiting commands with `empty`, so that its storage is reused.
  void collect(std::vector<connection_command>& empty);
  /// Drops waiting and later commands. `wake` never runs after this returns.
  void close();

private:
  std::mutex mutex_;
  std::function<void()> wake_;
  std::vector<connection_command> waiting_;
};

/// The exchange gives the body's room back, once it ends, streams, or is held with its body taken.
exchange_ptr make_exchange(std::shared_ptr<mailbox> box, std::weak_ptr<connection> target,
                           std::uint64_t request_number, request incoming, body_room::ticket room);

} // namespace reeve
