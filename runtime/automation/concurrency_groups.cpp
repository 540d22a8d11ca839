#include "runtime/automation/concurrency_groups.hpp"

#include "runtime/base/limits.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

using overflow = concurrency_rule::overflow;

constexpr std::size_t places_per_decision = 64;

concurrency_group_record load_group(automation_context& automation, std::string_view name) {
  return load<concurrency_group_record>(automation.ctx.rows,
                                        keys::concurrency_group(automation.id(), name))
      .value_or(concurrency_group_record{});
}

void store_group(automation_context& automation, std::string_view name,
                 concurrency_group_record group) {
  auto key = keys::concurrency_group(automation.id(), name);
  if (group.waiting == 0)
    group.called = group.issued;
  if (group.active == 0 && group.waiting == 0)
    automation.ctx.rows.erase(std::move(key));
  else
    automation.ctx.rows.put(std::move(key), group);
}

void leave_queue(automation_context& automation, concurrency_group_record& group,
                 std::string place) {
  automation.ctx.rows.erase(std::move(place));
  --group.waiting;
  --automation.activity.queued;
}

void admit_waiting(automation_context& automation, const std::string& name,
                   concurrency_group_record& group) {
  auto& ctx = automation.ctx;
  const auto& rule = automation.definition().concurrency;
  for (std::size_t looked = 0; group.waiting > 0 && (!rule || group.active < rule->limit);
       ++looked) {
    if (looked == places_per_decision)
      return ctx.set_timer(drain_group{automation.id(), name});
    auto place = keys::queue_place(automation.id(), name, ++group.called);
    if (const auto stamp = load<instant>(ctx.rows, place)) {
      leave_queue(automation, group, std::move(place));
      ++group.active;
      ctx.set_timer(admit_run{{*stamp, automation.id()}});
    }
  }
}

} // namespace

std::string group_is_full(const concurrency_rule& rule) {
  return fmt::format("concurrency.limit is {}, and that many runs{} are unfinished", rule.limit,
                     rule.key ? " with this key" : "");
}

result<concurrency_ticket, turned_away> enter_group(automation_context& automation,
                                                    const concurrency_rule& rule, std::string name,
                                                    const run_id& run, bool waits_alone,
                                                    bool is_awaited_there) {
  auto& ctx = automation.ctx;
  auto group = load_group(automation, name);
  const bool must_wait = group.active >= rule.limit || group.waiting > 0;
  if (must_wait && is_awaited_there)
    return turned_away{false, group_is_full(rule) +
                                  "; one of them waits for this call, so it would never start"};
  if (must_wait && rule.on_limit == overflow::skip)
    return turned_away{false, group_is_full(rule)};
  if (waits_alone && rule.on_limit == overflow::queue && group.last_tick > group.called)
    return turned_away{false, group_is_full(rule) + "; an earlier tick already waits, and only "
                                                    "`missed: all` queues every one"};
  if (must_wait && automation.activity.queued >= limits::queued_runs)
    return turned_away{
        true, fmt::format("{} runs of this automation are already queued", limits::queued_runs)};
  if (rule.on_limit == overflow::cancel_previous) {
    // The new run still queues until the old one has really ended, so the limit always holds.
    for (; group.holders.size() >= rule.limit; group.holders.erase(group.holders.begin()))
      ctx.set_timer(supersede_run{{group.holders.front(), automation.id()}});
    group.holders.push_back(run.stamp);
  }
  concurrency_ticket ticket{std::move(name)};
  if (must_wait) {
    ticket.number = ++group.issued;
    if (waits_alone)
      group.last_tick = ticket.number;
    ++group.waiting;
    ++automation.activity.queued;
    ctx.rows.put(keys::queue_place(automation.id(), ticket.concurrency_group, ticket.number),
                 run.stamp);
  } else {
    ++group.active;
  }
  store_group(automation, ticket.concurrency_group, std::move(group));
  return ticket;
}

void leave_group(automation_context& automation, const concurrency_ticket& ticket,
                 const run_id& run) {
  auto group = load_group(automation, ticket.concurrency_group);
  std::erase(group.holders, run.stamp);
  if (ticket.number == group.last_tick)
    group.last_tick = 0;
  if (ticket.number > group.called)
    leave_queue(automation, group,
                keys::queue_place(automation.id(), ticket.concurrency_group, ticket.number));
  else
    --group.active;
  admit_waiting(automation, ticket.concurrency_group, group);
  store_group(automation, ticket.concurrency_group, std::move(group));
}

void handle(automation_context& automation, const drain_group& timer) {
  const auto& name = timer.group;
  auto group = load_group(automation, name);
  admit_waiting(automation, name, group);
  store_group(automation, name, std::move(group));
}

void plan_draining(automation_context& automation) {
  if (automation.activity.queued == 0)
    return;
  auto& ctx = automation.ctx;
  const auto places = keys::rows_of(automation.id(), keys::family::queue);
  constexpr std::size_t number_bytes = 8;
  for (const auto& [key, stamp] : ctx.rows.scan({places, limits::queued_runs})) {
    auto name = key.substr(keys::rest_offset, key.size() - keys::rest_offset - number_bytes);
    const drain_group drain{automation.id(), std::move(name)};
    if (!ctx.rows.batch().rows.contains(ctx.timer_key(drain)))
      ctx.set_timer(drain);
  }
}

} // namespace reeve
