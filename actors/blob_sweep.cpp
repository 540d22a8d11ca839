#include "actors/blob_sweep.hpp"

#include "runtime/rows/named_blobs.hpp"

#include <algorithm>
#include <iterator>
#include <unordered_set>

namespace reeve {
namespace {

using namespace std::chrono_literals;

/// A decision or a request that has just read a row gets this long to pin or read its blobs.
constexpr std::uint64_t steps_of_grace = 2;
/// Another node's clock may be behind, so that it still takes the row for alive.
constexpr duration grace_after_expiry = 1h;

// What one step does where there are hints.
constexpr std::size_t most_checks = 4096;
constexpr std::size_t uses_per_read = 256;
constexpr std::size_t most_settled = 2048;
constexpr std::size_t doubts_per_read = 64;
constexpr std::size_t uses_per_doubt = 16;

// What one step adds to a pass, and the steps between passes.
constexpr std::size_t uses_per_step = 64;
constexpr std::size_t blobs_per_step = 512;
constexpr std::uint64_t rest_if_changed = 2;
constexpr std::uint64_t least_rest_if_idle = 60;
constexpr std::uint64_t idle_steps_per_step = 10;

bool is_empty(const key_range& range) {
  return range.first >= range.end;
}

std::set<std::string> digests_in(const std::vector<blob_use>& uses) {
  std::set<std::string> digests;
  for (const auto& use : uses)
    digests.insert(use.digest);
  return digests;
}

} // namespace

void blob_sweep::step(instant now) {
  now_ = now;
  ++steps_;
  take_news();
  settle_doubts();
  check_erased_ranges();
  go_on_with_pass();
}

void blob_sweep::take_news() {
  auto news = blobs_->news.take();
  may_have_changed_ |= !news.written.empty() || (news.has_commits && totals_.count > 0);
  for (const auto& digest : news.written)
    doubt(digest);
  if (erased_.size() < blob_news::most_hints)
    std::ranges::move(news.erased, std::back_inserter(erased_));
}

void blob_sweep::check_erased_ranges() {
  for (std::size_t checks = 0;
       checks < most_checks && !erased_.empty() && doubts_.size() < blob_news::most_hints / 2;) {
    checks += 1 + check_first_uses(erased_.front(), uses_per_read);
    if (is_empty(erased_.front()))
      erased_.pop_front();
  }
}

void blob_sweep::go_on_with_pass() {
  if (!pass_) {
    if (steps_ < (may_have_changed_ ? next_pass_if_changed_ : next_pass_if_idle_))
      return;
    pass_ = pass{.first_step = steps_};
    may_have_changed_ = false;
  }
  if (!is_empty(pass_->rows_left))
    check_first_uses(pass_->rows_left, uses_per_step);
  list_next_blobs(*pass_);
  if (!is_empty(pass_->rows_left) || pass_->last_digest)
    return;
  totals_ = pass_->found;
  next_pass_if_changed_ = steps_ + rest_if_changed;
  next_pass_if_idle_ =
      steps_ + std::max(least_rest_if_idle, idle_steps_per_step * (steps_ - pass_->first_step));
  pass_.reset();
}

void blob_sweep::list_next_blobs(pass& current) {
  if (!current.last_digest)
    return;
  const auto listed = blobs_->list(*current.last_digest, blobs_per_step);
  std::vector<std::string> digests;
  std::ranges::transform(listed, std::back_inserter(digests), &blob_id::digest);
  const auto used = digests_in(blobs_->uses_of(digests, 1));
  for (const auto& [digest, size] : listed) {
    ++current.found.count;
    current.found.bytes += size;
    if (!used.contains(digest) && !doubts_.contains(digest))
      doubt(digest);
  }
  current.last_digest =
      listed.size() < blobs_per_step ? std::nullopt : std::optional{listed.back().digest};
}

void blob_sweep::settle_doubts() {
  std::vector<std::vector<std::string>> groups;
  for (const auto& [digest, due] : doubts_) {
    if (due > steps_)
      continue;
    if (groups.empty() || groups.back().size() == doubts_per_read) {
      if (groups.size() == most_settled / doubts_per_read)
        break;
      groups.emplace_back();
    }
    groups.back().push_back(digest);
  }
  for (const auto& digests : groups)
    settle(digests);
}

void blob_sweep::settle(const std::vector<std::string>& digests) {
  auto uses = blobs_->uses_of(digests, uses_per_doubt);
  const auto used = digests_in(uses);
  for (const auto& named : check(std::move(uses)))
    doubts_.erase(named);
  std::vector<std::string> unused;
  std::ranges::copy_if(digests, std::back_inserter(unused),
                       [&](const auto& digest) { return !used.contains(digest); });
  if (unused.empty())
    return;
  const auto spared = blobs_->remove(unused);
  for (const auto& digest : unused)
    doubts_.erase(digest);
  for (const auto& digest : spared)
    doubt(digest);
  may_have_changed_ |= spared.size() < unused.size();
}

std::size_t blob_sweep::check_first_uses(key_range& rows, std::size_t enough) {
  auto uses = blobs_->uses_in(rows, enough);
  const auto count = uses.size();
  auto next = count < enough ? rows.end : uses.back().key + '\0';
  check(std::move(uses));
  rows.first = std::move(next);
  return count;
}

// A row is read after its uses. So if it names a blob again later, that use has a new stamp, and
// `forget` leaves it.
std::set<std::string> blob_sweep::check(std::vector<blob_use> uses) {
  std::map<std::string, std::vector<blob_use>> by_key;
  for (auto& use : uses)
    by_key[use.key].push_back(std::move(use));
  std::set<std::string> named;
  std::vector<blob_use> ended;
  for (const auto& [key, of_row] : by_key) {
    std::unordered_set<std::string_view> unnamed;
    for (const auto& use : of_row)
      unnamed.insert(use.digest);
    // A scan is never served from a cache, which is stale on a node that has lost its lease.
    for (const auto& found : rows_->scan({{key, key + '\0'}, 1}))
      erase_named(found.value, unnamed);
    for (const auto& use : of_row) {
      if (unnamed.contains(use.digest) || use.expires_at < now_ - grace_after_expiry)
        ended.push_back(use);
      else
        named.insert(use.digest);
    }
  }
  for (const auto& use : ended)
    doubt(use.digest);
  if (!ended.empty())
    blobs_->forget(ended);
  return named;
}

void blob_sweep::doubt(const std::string& digest) {
  if (doubts_.size() < blob_news::most_hints || doubts_.contains(digest))
    doubts_[digest] = steps_ + steps_of_grace;
}

} // namespace reeve
