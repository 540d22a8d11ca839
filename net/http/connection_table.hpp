#pragma once

#include "net/http/server.hpp"

#include <array>
#include <chrono>
#include <list>
#include <memory>
#include <vector>

namespace reeve {

class connection;

/// What a connection is waiting for.
enum class phase {
  idle,      ///< The next request.
  head,      ///< The TLS handshake, or the rest of the headers.
  room,      ///< Memory for the rest of the body.
  body,      ///< The rest of the body.
  handling,  ///< The handler.
  held,      ///< The handler, which has said that it may take long.
  writing,   ///< The client to read the response.
  lingering, ///< The client to disconnect after the last response.
};

/// Owns the open connections and finds those that have timed out. Each phase has one time limit, so
/// its queue of connections is sorted by deadline, and one timer serves them all.
class connection_table {
public:
  using clock = std::chrono::steady_clock;
  using member = std::shared_ptr<connection>;

  struct entry {
    member owner;
    phase state = phase::head;
    clock::time_point deadline;
    clock::time_point last_active;
    std::list<entry*>::iterator by_activity;
  };
  using position = std::list<entry>::iterator;

  explicit connection_table(const server_options& options);

  position add(member newcomer);
  void remove(position place);
  /// Moves a connection to a phase, and restarts its time limit.
  void move(position place, phase next);
  /// Notes that the client has just made progress.
  void touch(position place);

  [[nodiscard]] std::size_t size() const { return on_client_.size() + on_handler_.size(); }
  [[nodiscard]] std::size_t count(phase state) const { return queues_[index(state)].size(); }
  /// The maximum time point if no connection has a deadline.
  [[nodiscard]] clock::time_point next_deadline() const;
  /// A connection past its deadline, or null.
  [[nodiscard]] member overdue() const;
  /// Of those that wait for their client, the one that has been silent longest; or null.
  [[nodiscard]] member quietest() const;
  [[nodiscard]] std::vector<member> silent_in(phase state, duration at_least) const;
  [[nodiscard]] std::vector<member> everyone() const;

private:
  static constexpr std::size_t phase_count = 8;
  static std::size_t index(phase state) { return static_cast<std::size_t>(state); }
  std::list<entry*>& activity_of(phase state);

  std::array<duration, phase_count> limits_{};
  std::array<std::list<entry>, phase_count> queues_;
  std::list<entry*> on_client_;
  std::list<entry*> on_handler_;
};

} // namespace reeve
