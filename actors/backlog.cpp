#include "actors/backlog.hpp"

#include "runtime/records/keys.hpp"
#include "runtime/rows/codec.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <limits>

namespace reeve {
namespace {

constexpr std::size_t page_size = 32;
constexpr std::size_t run_id_bytes = 16;

std::string just_after(const std::string& key) {
  return key + '\0';
}

/// A throw would end the shard's actor, and with it everything in the shard.
template <class Record>
std::optional<Record> read_row(shard_id shard, const std::string& value) {
  try {
    return decode<Record>(value);
  } catch (const unreadable_row& failure) {
    spdlog::error("a timer or letter of shard {} is skipped: {}", shard, failure.what());
    return std::nullopt;
  }
}

} // namespace

std::vector<letter> undelivered_letters(row_source& rows, std::span<const shard_id> shards) {
  std::vector<letter> letters;
  for (const auto shard : shards)
    for (const auto& [key, value] : rows.scan({keys::whole_family(shard, keys::family::outbox),
                                               std::numeric_limits<std::size_t>::max()}))
      if (auto posted = read_row<letter>(shard, value))
        letters.push_back(*std::move(posted));
  std::ranges::stable_sort(letters, {}, &letter::run);
  return letters;
}

backlog::backlog(shard_id shard) : shard_(shard) {
  // Read from the back. A run that is cancelled meanwhile must move to a list not yet read.
  for (const auto status : {run_status::pending_cancel, run_status::running})
    interrupted_.push_back(key_range::with_prefix(keys::index::of(status).prefix(shard)));
  expect_timer(instant{});
}

std::optional<scan_request> backlog::next_scan(instant now) {
  if (reading_ != reading::nothing || outstanding_ >= page_size)
    return std::nullopt;
  if (!interrupted_.empty()) {
    reading_ = reading::interrupted;
    return scan_request{interrupted_.back(), page_size};
  }
  if (first_due_ > now)
    return std::nullopt;
  reading_ = reading::timers;
  // A timer that is set during the scan begins a new floor, which `take` can only lower.
  first_due_ = never;
  return scan_request{{std::exchange(first_timer_, {}).value(),
                       keys::whole_family(shard_, keys::family::timer).end},
                      page_size};
}

std::vector<message> backlog::take(const std::vector<row>& rows, instant now) {
  auto messages = std::exchange(reading_, reading::nothing) == reading::interrupted
                      ? take_interrupted(rows)
                      : take_timers(rows, now);
  outstanding_ += messages.size();
  return messages;
}

std::vector<message> backlog::take_interrupted(const std::vector<row>& rows) {
  std::vector<message> messages;
  messages.reserve(rows.size());
  for (const auto& [key, value] : rows)
    messages.emplace_back(
        run_message{run_id_from_bytes(key.substr(key.size() - run_id_bytes)), resume_run{}});
  if (rows.size() < page_size)
    interrupted_.pop_back();
  else
    interrupted_.back().first = just_after(rows.back().key);
  return messages;
}

std::vector<message> backlog::take_timers(const std::vector<row>& rows, instant now) {
  std::vector<message> messages;
  for (const auto& [key, value] : rows) {
    auto timer = read_row<notice>(shard_, value);
    if (!timer)
      continue;
    if (timer->due > now) {
      look_from(key, timer->due);
      return messages;
    }
    messages.push_back(to_message(*std::move(timer)));
  }
  if (rows.size() == page_size)
    look_from(just_after(rows.back().key), now);
  return messages;
}

void backlog::expect_timer(instant due) {
  look_from(keys::timers_from(shard_, due), due);
}

void backlog::look_from(std::string key, instant due) {
  if (!first_timer_ || key < *first_timer_)
    first_timer_ = std::move(key);
  first_due_ = std::min(first_due_, due);
}

instant backlog::next_due() const {
  return reading_ == reading::nothing && outstanding_ < page_size ? first_due_ : never;
}

} // namespace reeve
