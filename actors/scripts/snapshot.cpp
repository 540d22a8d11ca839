#include "actors/scripts/snapshot.hpp"

#include "runtime/base/limits.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <new>

namespace reeve::scripts {
namespace {

snapshot* tracking_snapshot = nullptr;

std::size_t room_for_copies(std::size_t region, bool tracks_writes) {
  return tracks_writes ? std::clamp(region / 2, 4 * limits::megabyte, 32 * limits::megabyte)
                       : region;
}

} // namespace

mapped_region::mapped_region(std::size_t size)
    : data_(static_cast<std::byte*>(mmap(nullptr, size, PROT_READ | PROT_WRITE,
                                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))),
      size_(size) {
  if (data_ == MAP_FAILED)
    throw std::bad_alloc{};
}

mapped_region::~mapped_region() {
  munmap(data_, size_);
}

void mapped_region::release_from(std::size_t offset) const {
  if (offset < size_)
    madvise(data_ + offset, size_ - offset, MADV_DONTNEED);
}

snapshot::snapshot(const mapped_region& region, bool tracks_writes)
    : region_(region), tracks_writes_(tracks_writes),
      page_size_(static_cast<std::size_t>(sysconf(_SC_PAGESIZE))),
      copies_(room_for_copies(region.size(), tracks_writes)),
      is_saved_(region.size() / page_size_ + 1) {
  if (!tracks_writes)
    return;
  // The signal handler must not allocate.
  saved_.reserve(copies_.size() / page_size_);
  tracking_snapshot = this;
  struct sigaction action {};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGSEGV, &action, nullptr);
}

snapshot::~snapshot() {
  if (tracks_writes_)
    tracking_snapshot = nullptr;
}

void snapshot::take(std::size_t length) {
  forget_pages();
  pages_ = length / page_size_;
  if (tracks_writes_)
    protect(0, pages_, PROT_READ);
  else
    save(0, pages_);
}

bool snapshot::roll_back(duration worked) {
  faults_ = 0;
  if (has_overflowed_)
    return false;
  for (std::size_t slot = 0; slot < saved_.size(); ++slot)
    std::memcpy(region_.data() + saved_[slot] * page_size_, copies_.data() + slot * page_size_,
                page_size_);
  // Saved pages stay writable, since the next task mostly touches the same ones, and a fault costs
  // as much as dozens of copies. They are protected again now and then, and sooner if copying them
  // outweighs the tasks.
  constexpr std::size_t longest_run = 1024;
  constexpr std::size_t bytes_in_nanosecond = 16;
  constexpr std::chrono::microseconds bearable{10};
  const std::chrono::nanoseconds copying{saved_bytes() / bytes_in_nanosecond};
  wasted_ = std::max(wasted_ + copying - worked - bearable, std::chrono::nanoseconds::zero());
  if (tracks_writes_ && (++roll_backs_ >= longest_run || wasted_ > 8 * copying))
    take(pages_ * page_size_);
  return true;
}

void snapshot::drop() {
  if (tracks_writes_)
    protect(0, pages_, PROT_READ | PROT_WRITE);
  forget_pages();
  pages_ = 0;
}

void snapshot::on_fault(int /*signal*/, siginfo_t* fault, void* /*context*/) {
  auto* self = tracking_snapshot;
  if (self == nullptr)
    _exit(128 + SIGSEGV);
  const auto page = (reinterpret_cast<std::uintptr_t>(fault->si_addr) -
                     reinterpret_cast<std::uintptr_t>(self->region_.data())) /
                    self->page_size_;
  if (page >= self->pages_ || self->is_saved_[page] || self->has_overflowed_)
    _exit(128 + SIGSEGV);
  self->open_around(page);
}

void snapshot::open_around(std::size_t page) {
  // A task that keeps faulting is walking a large value, so it gets more pages at a time.
  ++faults_;
  const std::size_t count = faults_ <= 48 ? 1 : faults_ <= 96 ? 16 : 64;
  const auto first = page / count * count;
  const auto end = std::min(first + count, pages_);
  has_overflowed_ = saved_bytes() + count * page_size_ > copies_.size();
  if (has_overflowed_) {
    protect(0, pages_, PROT_READ | PROT_WRITE);
    return;
  }
  save(first, end);
  protect(first, end, PROT_READ | PROT_WRITE);
}

void snapshot::save(std::size_t first, std::size_t end) {
  for (auto page = first; page < end; ++page) {
    if (is_saved_[page])
      continue;
    std::memcpy(copies_.data() + saved_bytes(), region_.data() + page * page_size_, page_size_);
    is_saved_[page] = true;
    saved_.push_back(page);
  }
}

void snapshot::forget_pages() {
  if (saved_bytes() > limits::megabyte)
    copies_.release_from(limits::megabyte);
  for (const auto page : saved_)
    is_saved_[page] = false;
  saved_.clear();
  faults_ = roll_backs_ = 0;
  wasted_ = {};
  has_overflowed_ = false;
}

void snapshot::protect(std::size_t first, std::size_t end, int access) const {
  // Going on could let one task see what another wrote.
  if (mprotect(region_.data() + first * page_size_, (end - first) * page_size_, access) != 0)
    std::abort();
}

} // namespace reeve::scripts
