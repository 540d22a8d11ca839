#include "actors/heavy_decision.hpp"

#include "actors/thread_observer.hpp"
#include "runtime/decide.hpp"
#include "runtime/kernel/disk_needs.hpp"
#include "storage/blob_store.hpp"
#include "storage/store.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

/// The store, as a heavy decision waits for it.
class waiting_rows final : public row_source {
public:
  explicit waiting_rows(services& around) : around_(&around) {}

  std::optional<std::string> get(const std::string& key) override {
    return fetch({.keys = {key}}).values.at(key);
  }
  std::vector<row> scan(const scan_request& wanted) override {
    return std::move(fetch({.scans = {wanted}}).scans.at(wanted));
  }
  fetched_rows fetch(const wanted_rows& wanted) override { return around_->read_now(wanted); }
  void read_blob(const blob_id& blob, std::uint64_t offset, std::size_t length,
                 std::string& into) override {
    around_->blobs().read_blob(blob, offset, length, into);
  }

private:
  services* around_;
};

} // namespace

void decide_and_check(context& ctx, const message& sent, std::size_t longest_key) {
  ctx.rows.keep_in_blobs_from(ctx.node.least_blob_bytes());
  decide(ctx, sent);
  // A key that is too long would fail the whole commit, and with it the other decisions in it.
  for (const auto& [key, change] : ctx.rows.batch().rows)
    if (key.size() > longest_key)
      throw std::length_error{fmt::format("its names and nested steps make a key of {} bytes, and "
                                          "this store takes {}",
                                          key.size(), longest_key)};
  require_room_for_rows(ctx, sent);
}

void heavy_decision::run(work_tier tier) {
  const auto held = around_->hold_on(shard_of(*sent_));
  if (abandoned_ || !around_->holds(held.shard))
    return;
  if (!began)
    began = around_->now();
  try {
    end = decide_and_store(tier, held);
  } catch (const work_interrupted&) {
    end = interrupted{};
  } catch (const needs_tier& need) {
    end = need;
  } catch (const missing_rows& wanted) {
    end = wanted;
  } catch (const store_failure& failure) {
    around_->lose(held.shard, held.epoch, failure.what());
  } catch (const no_room& lack) {
    end = lack;
  } catch (const resource_limit& limit) {
    end = over_limit{limit.what()};
  } catch (const unreadable_blob& damage) {
    end = failed{damage.what(), true};
  } catch (const std::exception& failure) {
    end = failed{failure.what()};
  }
  // What it holds is freed here, so that the actor's thread need not.
  if (!std::holds_alternative<decided>(end))
    ctx.reset();
  memo.drop_large_values();
}

heavy_decision::ending heavy_decision::decide_and_store(work_tier tier, const shard_lease& held) {
  waiting_rows rows{*around_};
  const auto& shares = around_->node().memory();
  const auto attempt = [&](std::optional<step_over_limit> failing) {
    ctx.emplace(
        context{transaction{around_->peek(), scanned_}, *began, held, around_->node(), memo});
    ctx->rows.wait_for(&rows);
    ctx->over_limit = std::move(failing);
    ctx->shortage = shortage;
    thread_observer observer{[this] { return around_->now(); }, &abandoned_};
    const work_meter meter{tier, tier == work_tier::large ? shares.large_work : shares.medium_work,
                           observer};
    decide_and_check(*ctx, *sent_, around_->longest_key());
    ctx->rows.wait_for(nullptr);
  };
  try {
    attempt(std::nullopt);
  } catch (const step_over_limit& limit) {
    // The step was cut off anywhere, so the decision starts afresh and fails it on arrival.
    attempt(limit);
  }
  store_new_blobs(*ctx);
  return decided{};
}

void heavy_decision::store_new_blobs(context& decision) {
  const auto made = decision.rows.take_new_blobs();
  if (made.empty())
    return around_->blobs().write_blobs(made, decision.rows.batch());
  auto bytes = decision.rows.bytes_written();
  for (const auto& [blob, content] : made)
    bytes += blob.size;
  auto& disk = around_->node().store_disk();
  const auto claimed = disk.claim(disk_use_of(decision, *sent_, bytes), bytes);
  try {
    around_->blobs().write_blobs(made, decision.rows.batch());
  } catch (const no_room&) {
    disk.fail_write_of(bytes);
  }
}

} // namespace reeve
