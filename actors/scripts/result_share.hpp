#pragma once

#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>

namespace reeve::scripts {

/// Counts the large results that the server holds. Safe on any thread. Claims keep it alive, since
/// results may outlast their pool.
class result_share {
  struct holding {
    std::string group;
    std::size_t bytes = 0;
  };

public:
  /// The bytes of one job's results, for as long as this lives.
  class claim {
  public:
    claim(std::shared_ptr<result_share> share, std::string group);
    ~claim();
    claim(const claim&) = delete;
    claim& operator=(const claim&) = delete;

    void grow_to(std::size_t bytes);

  private:
    std::shared_ptr<result_share> share_;
    std::list<holding>::iterator entry_;
  };

  /// `on_release` runs on any thread, and must not block.
  result_share(std::size_t capacity, std::function<void()> on_release)
      : capacity_(capacity), on_release_(std::move(on_release)) {}

  /// The group that has held results longest always has room. Otherwise groups that hold some and
  /// need more could wait for each other for ever.
  [[nodiscard]] bool has_room_for(const std::string& group) const;

private:
  std::size_t capacity_;
  std::function<void()> on_release_;
  mutable std::mutex mutex_;
  std::list<holding> holdings_;
  std::size_t held_ = 0;
};

} // namespace reeve::scripts
