#include "runtime/policy/body_room.hpp"

#include "runtime/base/limits.hpp"

#include <catch2/catch.hpp>

#include <algorithm>
#include <map>
#include <vector>

using namespace reeve;

namespace {

constexpr std::size_t largest_body = limits::body_bytes;

/// Bodies that arrive side by side, as fast as they get room.
class uploads {
public:
  explicit uploads(std::size_t share) : room_(share) {}

  void begin(std::uint64_t sender, std::size_t size) {
    open_[room_.open(sender, size)] = {sender, size};
  }

  /// Reads all that has room, and returns the bytes that are then in memory.
  std::size_t read() {
    for (bool has_moved = true; has_moved;) {
      has_moved = false;
      while (const auto admitted = room_.next_admitted())
        open_.at(*admitted).waits = false;
      for (auto& [ticket, one] : open_) {
        if (one.waits || one.received == one.size)
          continue;
        one.received = std::min(one.received + 80'000, one.size);
        one.waits = !room_.admit(ticket, one.received);
        has_moved = true;
      }
    }
    std::size_t held = 0;
    for (const auto& [ticket, one] : open_)
      held += one.received;
    return held;
  }

  /// Handles one body that has arrived, and gives its sender.
  std::uint64_t handle_one() {
    const auto done = std::ranges::find_if(open_, [](const auto& entry) {
      return !entry.second.waits && entry.second.received == entry.second.size;
    });
    REQUIRE(done != open_.end());
    const auto sender = done->second.sender;
    room_.close(done->first);
    open_.erase(done);
    return sender;
  }

  [[nodiscard]] bool has_arrived(std::uint64_t sender) const {
    return std::ranges::any_of(open_, [sender](const auto& entry) {
      const auto& one = entry.second;
      return one.sender == sender && !one.waits && one.received == one.size;
    });
  }

private:
  struct upload {
    std::uint64_t sender = 0;
    std::size_t size = 0;
    std::size_t received = 0;
    bool waits = false;
  };

  body_room room_;
  std::map<body_room::ticket, upload> open_;
};

} // namespace

TEST_CASE("bodies that arrive side by side all finish, within their share", "[body_room]") {
  const auto share = GENERATE(std::size_t{25}, 50, 100, 400) * limits::megabyte;
  constexpr std::size_t count = 30;
  uploads all{share};
  for (std::size_t index = 0; index < count; ++index)
    all.begin(index % 7, largest_body);
  for (std::size_t index = 0; index < count; ++index) {
    CHECK(all.read() <= std::max(share, largest_body) + count * 80'000);
    all.handle_one();
  }
}

TEST_CASE("one sender's bodies leave room for the largest of another", "[body_room]") {
  const auto size = GENERATE(std::size_t{100'000}, limits::megabyte, largest_body);
  uploads all{100 * limits::megabyte};
  for (int index = 0; index < 200; ++index)
    all.begin(1, size);
  all.read();
  all.begin(2, largest_body);
  all.read();
  CHECK(all.has_arrived(2));
}

TEST_CASE("streams of smaller bodies do not keep a large one waiting", "[body_room]") {
  uploads all{100 * limits::megabyte};
  for (std::uint64_t index = 0; index < 200; ++index)
    all.begin(index % 4, limits::megabyte);
  all.read();
  all.begin(9, largest_body);
  for (int handled = 0; all.read(), !all.has_arrived(9); ++handled) {
    REQUIRE(handled < 50);
    all.begin(all.handle_one(), limits::megabyte);
  }
}
