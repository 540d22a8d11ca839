#include "storage/postgres_pins.hpp"

#include <spdlog/spdlog.h>

#include <condition_variable>
#include <utility>

namespace reeve {
namespace {

using namespace std::chrono_literals;

constexpr duration pin_life = 15s;
constexpr duration between_renewals = 1s;

} // namespace

blob_pin postgres_pins::add(const postgres::array& digests) {
  auto number = lines_
                    ->read("insert into reeve.blob_pins (digests, expires_at) values ($1, "
                           "clock_timestamp() + $2::bigint * interval '1 microsecond') "
                           "returning number",
                           {digests, postgres::bigint(pin_life.count())})
                    .text(0, 0);
  {
    const std::lock_guard lock{numbers_->mutex};
    numbers_->live.insert(number);
  }
  return {numbers_.get(), [all = numbers_, number = std::move(number)](void* /*all*/) {
            const std::lock_guard lock{all->mutex};
            all->live.erase(number);
            all->dropped.push_back(number);
          }};
}

void postgres_pins::renew_until(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock{mutex};
  std::condition_variable_any sleep;
  while (!sleep.wait_for(lock, stop, between_renewals, [&] { return stop.stop_requested(); })) {
    try {
      renew();
    } catch (const store_failure& failure) {
      spdlog::debug("pins of blobs were not renewed: {}", failure.what());
    }
  }
}

void postgres_pins::renew() {
  postgres::array live{postgres::array::of_bigints};
  postgres::array dropped{postgres::array::of_bigints};
  {
    const std::lock_guard lock{numbers_->mutex};
    if (numbers_->live.empty() && numbers_->dropped.empty())
      return;
    for (const auto& number : numbers_->live)
      live.add(number);
    for (const auto& number : std::exchange(numbers_->dropped, {}))
      dropped.add(number);
  }
  lines_->read("update reeve.blob_pins set expires_at = clock_timestamp() + $2::bigint * interval "
               "'1 microsecond' where number = any($1)",
               {live, postgres::bigint(pin_life.count())});
  lines_->read("delete from reeve.blob_pins where number = any(array(select number from "
               "reeve.blob_pins where number = any($1) or expires_at < clock_timestamp() "
               "for update skip locked))",
               {dropped});
}

} // namespace reeve
