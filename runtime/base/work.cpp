#include "runtime/base/work.hpp"

#include "runtime/base/limits.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

constexpr std::uint64_t light_slice = 1'000'000;
constexpr std::uint64_t most_light_work = 3 * light_slice;
constexpr std::size_t most_light_allocation = 2 * limits::megabyte;
constexpr std::uint64_t heavy_slice = 50'000'000;
constexpr duration most_processor_time_in_step = std::chrono::seconds{20};
constexpr std::uint64_t work_between_checks = 200'000;

} // namespace

constinit thread_local work_meter* work_meter::current_ = nullptr;

work_meter::work_meter() : outer_(current_), next_check_(most_light_work) {
  current_ = this;
}

work_meter::work_meter(work_tier tier, std::size_t memory, work_observer& observer)
    : outer_(current_), tier_(tier), memory_(memory), observer_(&observer) {
  current_ = this;
  begin_step();
}

work_meter::~work_meter() {
  current_ = outer_;
}

void work_meter::begin_step() {
  spent_before_step_ = spent_;
  if (observer_ != nullptr)
    step_began_ = observer_->processor_time();
}

void work_meter::check(std::size_t more_memory) {
  if (tier_ == work_tier::light) {
    if (spent_ >= most_light_work || more_memory > most_light_allocation)
      throw needs_tier{work_tier::medium};
    return;
  }
  next_check_ = spent_ + work_between_checks;
  if (observer_->is_abandoned() || observer_->elapsed() > time_limit_)
    throw work_interrupted{};
  if (spent_in_step() > limits::work_in_step ||
      observer_->processor_time() - step_began_ > most_processor_time_in_step)
    throw resource_limit{"its conditions and templates take more work than the limit, which is "
                         "about five seconds; test fewer patterns, or less data at a time"};
  const auto needed =
      observer_->memory_in_use() - untouched_ + static_cast<std::int64_t>(more_memory);
  if (needed <= static_cast<std::int64_t>(memory_))
    return;
  if (tier_ == work_tier::medium)
    throw needs_tier{work_tier::large};
  throw resource_limit{fmt::format(
      "it needs more than the {} MB of memory that one run or request may use; work on less data "
      "at a time, or have the operator raise `--memory-limit`",
      memory_ / limits::megabyte)};
}

bool work_meter::has_used_its_slice() const {
  return spent_ >= (tier_ == work_tier::light ? light_slice : heavy_slice);
}

void leave_light_tier() {
  if (const auto* meter = work_meter::current();
      meter != nullptr && meter->tier() == work_tier::light)
    throw needs_tier{work_tier::medium};
}

void begin_step_work() {
  if (auto* meter = work_meter::current())
    meter->begin_step();
}

std::uint64_t work_spent_in_step() {
  const auto* meter = work_meter::current();
  return meter != nullptr ? meter->spent_in_step() : 0;
}

bool has_worked_enough() {
  const auto* meter = work_meter::current();
  return meter != nullptr && meter->has_used_its_slice();
}

void interrupt_work_after(duration span) {
  if (auto* meter = work_meter::current())
    meter->interrupt_after(span);
}

untouched_memory::untouched_memory(std::size_t bytes) : bytes_(static_cast<std::int64_t>(bytes)) {
  if (auto* meter = work_meter::current())
    meter->discount(bytes_);
}

untouched_memory::~untouched_memory() {
  if (auto* meter = work_meter::current())
    meter->discount(-bytes_);
}

} // namespace reeve
