#pragma once

#include "storage/postgres_connection.hpp"

#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <vector>

namespace reeve {

/// Pins of blobs as rows that every node's sweep sees. They are renewed while they live, so those
/// of a node that has died expire within seconds. Safe on any thread.
class postgres_pins {
public:
  /// `lines` must outlive this.
  explicit postgres_pins(postgres::pool& lines) : lines_(&lines) {}

  blob_pin add(const postgres::array& digests);

private:
  /// The pins' numbers, as PostgreSQL sends them.
  struct numbers {
    std::mutex mutex;
    std::set<std::string> live;
    std::vector<std::string> dropped;
  };

  void renew_until(const std::stop_token& stop);
  void renew();

  postgres::pool* lines_;
  std::shared_ptr<numbers> numbers_ = std::make_shared<numbers>();
  std::jthread renewer_{[this](const std::stop_token& stop) { renew_until(stop); }};
};

} // namespace reeve
