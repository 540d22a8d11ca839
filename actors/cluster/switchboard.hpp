#pragma once

#include "actors/cluster/link.hpp"
#include "runtime/cluster/wire.hpp"

namespace reeve {

/// Requests and their replies, over the link. Everything runs in the link's actor.
class switchboard {
public:
  using reply_function = std::function<void(wire::reply)>;
  /// `respond` is safe on any thread.
  using server =
      std::function<void(const std::string& peer, wire::request asked, reply_function respond)>;

  switchboard(node_link& link, server serve) : link_(&link), serve_(std::move(serve)) {}

  /// `then` runs once, and never within this call. It gets `no_reply` if the peer is not connected,
  /// goes away, or takes longer than `patience`.
  void ask(const std::string& peer, const wire::request& asked, duration patience,
           reply_function then);
  void tell(const std::string& peer, const wire::request& told);

  void receive(const std::string& peer, const std::string& bytes);
  void part_from(const std::string& peer);

private:
  using clock = std::chrono::steady_clock;

  struct question {
    std::string peer;
    clock::time_point deadline;
    reply_function then;
  };

  void give_up_where(const std::function<bool(const question&)>& is_hopeless);
  void plan_check();

  node_link* link_;
  server serve_;
  std::map<std::uint64_t, question> open_;
  std::uint64_t asked_ = 0;
  bool check_planned_ = false;
};

} // namespace reeve
