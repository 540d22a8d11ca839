#include "actors/scripts/result_share.hpp"

#include <utility>

namespace reeve::scripts {

result_share::claim::claim(std::shared_ptr<result_share> share, std::string group)
    : share_(std::move(share)) {
  const std::scoped_lock lock{share_->mutex_};
  entry_ = share_->holdings_.insert(share_->holdings_.end(), {std::move(group)});
}

result_share::claim::~claim() {
  {
    const std::scoped_lock lock{share_->mutex_};
    share_->held_ -= entry_->bytes;
    share_->holdings_.erase(entry_);
  }
  share_->on_release_();
}

void result_share::claim::grow_to(std::size_t bytes) {
  const std::scoped_lock lock{share_->mutex_};
  share_->held_ += bytes - std::exchange(entry_->bytes, bytes);
}

bool result_share::has_room_for(const std::string& group) const {
  const std::scoped_lock lock{mutex_};
  return holdings_.empty() || held_ < capacity_ || holdings_.front().group == group;
}

} // namespace reeve::scripts
