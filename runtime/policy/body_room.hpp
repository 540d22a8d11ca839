#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace reeve {

/// Shares out the memory for request bodies. A body gets room as its bytes arrive, so a declared
/// length alone takes none. Room for one whole body is always left to those that can finish with
/// it, so bodies that have arrived in part cannot block each other for ever. Not thread-safe.
class body_room {
public:
  /// Names a body. Zero names none.
  using ticket = std::uint64_t;

  /// A body up to this size needs no room.
  static constexpr std::size_t free_bytes = std::size_t{64} * 1024;

  explicit body_room(std::size_t share) : share_(share) {}

  /// `most_bytes` is the declared length, or the largest allowed.
  ticket open(std::uint64_t sender, std::size_t most_bytes);
  /// Whether that much of the body has room. If not, the body waits until `next_admitted` names it.
  bool admit(ticket body, std::size_t received);
  /// Says that the body has ended at that size.
  void complete(ticket body, std::size_t size);
  void close(ticket body);

  /// Gives room to a waiting body, if any can have it. The sender that holds least goes first.
  std::optional<ticket> next_admitted();
  [[nodiscard]] std::size_t waiting() const { return waiting_.size(); }
  /// Whether so many wait, in all or of this body's sender, that it should be refused instead.
  [[nodiscard]] bool is_crowded(ticket body) const;

private:
  struct body_state {
    std::uint64_t sender = 0;
    std::size_t most = 0;
    std::size_t received = 0;
    std::size_t granted = 0;
  };
  struct sender_state {
    std::size_t held = 0;
    std::size_t whole_bodies = 0; ///< Those that have all the room that they can need.
  };

  [[nodiscard]] sender_state state_of(std::uint64_t sender) const;
  bool try_to_grant(body_state& body);
  void set_grant(body_state& body, std::size_t granted, std::size_t most);

  std::size_t share_;
  std::size_t used_ = 0;
  ticket last_ = 0;
  std::map<ticket, body_state> bodies_;
  std::map<std::uint64_t, sender_state> senders_;
  std::vector<ticket> waiting_; ///< In the order in which they began to wait.
};

} // namespace reeve
