// What the store holds for actors: their records, their timers and their outbox messages.

#include "runtime/api/actors.hpp"
#include "runtime/api/paging.hpp"
#include "runtime/base/object_writer.hpp"
#include "runtime/kernel/messages.hpp"
#include "runtime/rows/codec.hpp"

#include <algorithm>

namespace reeve {
namespace {

constexpr auto timer_kinds = name_list(
    "wake_run", "admit_run", "cancel_run", "tick", "burst_ended", "run_reported", "drain_lane",
    "sweep_expired_runs", "sweep_deleted", "trust_reported", "wake_watcher", "check_reported",
    "check_decided", "check_carried_out", "forget_check", "dispatch_due", "clock_set_back",
    "clock_read", "review_budget_queue", "credit_used_up");
static_assert(timer_kinds.size() == static_cast<std::size_t>(timer_kind::credit_used_up) + 1);

constexpr auto outbox_kinds =
    name_list("reserve", "settle", "granted", "held_back", "refused", "enter", "leave",
              "link_pull_request", "archive", "message", "queued", "withdraw", "daily_cap_changed",
              "start_child", "child_answered", "child_reported", "lend", "stop_child");
static_assert(outbox_kinds.size() == static_cast<std::size_t>(outbox_kind::stop_child) + 1);

actor_address receiver_of(const message& sent) {
  return std::visit([](const auto& inner) { return actor_address{inner.to}; }, sent);
}

actor_address sender_of(const outbox_record& sent) {
  if (sent.kind == outbox_kind::daily_cap_changed)
    return home_of(sent.run.automation);
  if (!sent.is_for_run())
    return sent.run;
  return sent.thread || sent.other_home ? actor_address{sent.far_end()}
                                        : actor_address{ledger_id{sent.workspace}};
}

/// Merges a family's rows of one shard or all, in rising order of what follows the family.
row_feed rows_in_order(row_source& rows, keys::family which, std::optional<shard_id> only) {
  return [&rows, which, only](const std::string& after, std::size_t count) {
    merged_scan all{.first = after.empty() ? "" : after + '\0', .limit = count};
    for (shard_id shard = 0; shard < shard_count; ++shard)
      if (only.value_or(shard) == shard)
        all.prefixes.push_back(keys::whole_family(shard, which).first);
    return rows.scan_merged(all);
  };
}

std::string id_or_empty(const std::optional<instant>& stamp, automation_id series) {
  return stamp ? to_string(run_id{*stamp, series}) : "";
}

} // namespace

list_page actor_reader::list_timers(std::optional<shard_id> shard, const page_request& wanted) {
  return fill_page(*rows_, rows_in_order(*rows_, keys::family::timer, shard), wanted,
                   [&](row_source& batched, const row& one) {
                     const auto due = decode<timer_record>(one.value);
                     const auto subject = receiver_of(to_message(due));
                     return object_writer{}
                         .number("shard", shard_of(subject))
                         .time("due_at", due.due)
                         .text("kind", timer_kinds.at(static_cast<std::size_t>(due.kind)))
                         .text("subject", actor_id(subject))
                         .text("name",
                               actor_reader{batched, workspaces_, reader_}.read_name(subject))
                         .finish();
                   });
}

list_page actor_reader::list_outbox(std::optional<shard_id> shard, const page_request& wanted) {
  return fill_page(rows_in_order(*rows_, keys::family::outbox, shard), wanted, [](const row& one) {
    const auto sent = decode<outbox_record>(one.value);
    return object_writer{}
        .number("shard", shard_of(sender_of(sent)))
        .text("kind", outbox_kinds.at(static_cast<std::size_t>(sent.kind)))
        .text("from", actor_id(sender_of(sent)))
        .text("to", actor_id(receiver_of(to_message(sent))))
        .finish();
  });
}

std::string actor_reader::view_stored(const actor_address& actor) {
  return std::visit([this](const auto& address) { return stored(address); }, actor);
}

std::string actor_reader::stored(home_id home) {
  const auto automation = automation_at(home);
  if (!automation)
    return {};
  const auto activity =
      load<activity_record>(*rows_, keys::activity(automation->id)).value_or(activity_record{});
  return object_writer{}
      .text("workspace", workspace_name(automation->workspace))
      .text_or_null("automation", automation->name)
      .text("state", name_of(automation->state))
      .number("version", automation->version)
      .time("created_at", automation->created_at)
      .number("queued", activity.queued)
      .time("next_tick_at", activity.next_tick)
      .text_or_null("last_run_id", id_or_empty(activity.last_run, automation->id))
      .dollars("cost_usd", activity.cost)
      .finish();
}

std::string actor_reader::stored(const run_id& id) {
  const auto run = load<run_record>(*rows_, keys::run(id));
  if (!run)
    return {};
  return object_writer{}
      .text("workspace", workspace_name(run->workspace))
      .text_or_null("automation", run->automation)
      .number("version", run->version)
      .text("status", name_of(run->status))
      .text_or_null("cause", run->error ? name_of(run->error->cause) : "")
      .time("started_at", run->started_at)
      .time("ended_at", run->ended_at)
      .time("wakes_at", run->timer_due)
      .number("steps_begun", run->steps_begun)
      .number("cursors", run->cursors.size())
      .number("reservations", run->holds.size())
      .number("transcript_entries", run->entries)
      .dollars("cost_usd", run->cost)
      .finish();
}

std::string actor_reader::stored(workspace_id id) {
  const auto* workspace = workspaces_->find(id);
  if (workspace == nullptr)
    return {};
  const auto total = load<spend_counter>(*rows_, keys::total_counter(id)).value_or(spend_counter{});
  return object_writer{}
      .text("workspace", workspace->record.name)
      .time("created_at", workspace->record.created_at)
      .number("members", workspace->members.size())
      .number("keys", workspace->api_keys.size())
      .number("resources", workspace->resources.size())
      .dollars("cost_usd", total.spent)
      .dollars("reserved_usd", total.reserved)
      .boolean("out_of_credit", workspace->record.out_of_credit)
      .finish();
}

std::string actor_reader::stored(ledger_id ledger) {
  const auto id = ledger.workspace;
  if (workspaces_->find(id) == nullptr)
    return {};
  const auto total = load<spend_counter>(*rows_, keys::total_counter(id)).value_or(spend_counter{});
  const auto queues =
      key_range::with_prefix(keys::spread(shard_of(home_of(id)), keys::family::budget_queue, id));
  const auto queued =
      std::ranges::count_if(rows_->scan({queues, std::numeric_limits<std::size_t>::max()}),
                            [](const row& one) { return keys::is_budget_request(one.key); });
  return object_writer{}
      .text("workspace", workspace_name(id))
      .dollars("cost_usd", total.spent)
      .dollars("reserved_usd", total.reserved)
      .number("queued", static_cast<std::uint64_t>(queued))
      .finish();
}

std::string actor_reader::stored(automation_id watched) {
  const auto watcher = load<watcher_record>(*rows_, keys::watcher(watched));
  if (!watcher)
    return {};
  return object_writer{}
      .time("next_check_at", watcher->next_check)
      .text_or_null("open_check_id",
                    id_or_empty(watcher->open_check, series_of(watched, run_role::check)))
      .text_or_null("last_run_id", watcher->last_run ? to_string(*watcher->last_run) : "")
      .number("failures_in_a_row", watcher->failures)
      .dollars("cost_usd", watcher->cost)
      .finish();
}

std::string actor_reader::stored(shard_id shard) {
  const auto loads = rows_->scan({keys::whole_family(shard, keys::family::receiver_load),
                                  std::numeric_limits<std::size_t>::max()});
  return object_writer{}.number("busy_receivers", loads.size()).finish();
}

} // namespace reeve
