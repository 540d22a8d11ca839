#include "runtime/automation/lanes.hpp"

#include "runtime/base/limits.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

using overflow = concurrency_rule::overflow;

constexpr std::size_t places_per_decision = 64;

lane_record load_lane(automation_turn& automation, std::string_view name) {
  return load<lane_record>(automation.now.rows, keys::lane(automation.id(), name))
      .value_or(lane_record{});
}

void store_lane(automation_turn& automation, std::string_view name, lane_record lane) {
  auto key = keys::lane(automation.id(), name);
  if (lane.waiting == 0)
    lane.called = lane.issued;
  if (lane.active == 0 && lane.waiting == 0)
    automation.now.rows.erase(std::move(key));
  else
    automation.now.rows.put(std::move(key), lane);
}

void leave_queue(automation_turn& automation, lane_record& lane, std::string place) {
  automation.now.rows.erase(std::move(place));
  --lane.waiting;
  --automation.activity.queued;
}

void admit_waiting(automation_turn& automation, const std::string& name, lane_record& lane) {
  auto& now = automation.now;
  const auto& rule = automation.definition().concurrency;
  for (std::size_t looked = 0; lane.waiting > 0 && (!rule || lane.active < rule->limit); ++looked) {
    if (looked == places_per_decision)
      return now.post(automation.own_notice(now.now, notice_kind::drain_lane, name));
    auto place = keys::queue_place(automation.id(), name, ++lane.called);
    if (const auto stamp = load<instant>(now.rows, place)) {
      leave_queue(automation, lane, std::move(place));
      ++lane.active;
      now.post({now.now, notice_kind::admit_run, {*stamp, automation.id()}});
    }
  }
}

} // namespace

std::string lane_is_full(const concurrency_rule& rule) {
  return fmt::format("concurrency.limit is {}, and that many runs{} are unfinished", rule.limit,
                     rule.key ? " with this key" : "");
}

result<lane_ticket, turned_away> enter_lane(automation_turn& automation,
                                            const concurrency_rule& rule, std::string name,
                                            const run_id& run, bool waits_alone) {
  auto& now = automation.now;
  auto lane = load_lane(automation, name);
  const bool must_wait = lane.active >= rule.limit || lane.waiting > 0;
  if (must_wait && rule.on_limit == overflow::skip)
    return turned_away{false, lane_is_full(rule)};
  if (waits_alone && rule.on_limit == overflow::queue && lane.last_tick > lane.called)
    return turned_away{false, lane_is_full(rule) + "; an earlier tick already waits, and only "
                                                   "`missed: all` queues every one"};
  if (must_wait && automation.activity.queued >= limits::queued_runs)
    return turned_away{
        true, fmt::format("{} runs of this automation are already queued", limits::queued_runs)};
  if (rule.on_limit == overflow::cancel_previous) {
    // The new run still queues until the old one has really ended, so the limit always holds.
    for (; lane.holders.size() >= rule.limit; lane.holders.erase(lane.holders.begin()))
      now.post({now.now, notice_kind::cancel_run, {lane.holders.front(), automation.id()}});
    lane.holders.push_back(run.stamp);
  }
  lane_ticket ticket{std::move(name)};
  if (must_wait) {
    ticket.number = ++lane.issued;
    if (waits_alone)
      lane.last_tick = ticket.number;
    ++lane.waiting;
    ++automation.activity.queued;
    now.rows.put(keys::queue_place(automation.id(), ticket.lane, ticket.number), run.stamp);
  } else {
    ++lane.active;
  }
  store_lane(automation, ticket.lane, std::move(lane));
  return ticket;
}

void leave_lane(automation_turn& automation, const lane_ticket& ticket, const run_id& run) {
  auto lane = load_lane(automation, ticket.lane);
  std::erase(lane.holders, run.stamp);
  if (ticket.number == lane.last_tick)
    lane.last_tick = 0;
  if (ticket.number > lane.called)
    leave_queue(automation, lane, keys::queue_place(automation.id(), ticket.lane, ticket.number));
  else
    --lane.active;
  admit_waiting(automation, ticket.lane, lane);
  store_lane(automation, ticket.lane, std::move(lane));
}

void drain_lane(automation_turn& automation, const std::string& name) {
  auto lane = load_lane(automation, name);
  admit_waiting(automation, name, lane);
  store_lane(automation, name, std::move(lane));
}

void plan_draining(automation_turn& automation) {
  if (automation.activity.queued == 0)
    return;
  auto& now = automation.now;
  const auto places = keys::rows_of(automation.id(), keys::family::queue);
  constexpr std::size_t number_bytes = 8;
  for (const auto& [key, stamp] : now.rows.scan({places, limits::queued_runs})) {
    auto name = key.substr(keys::rest_offset, key.size() - keys::rest_offset - number_bytes);
    auto drain = automation.own_notice(now.now, notice_kind::drain_lane, std::move(name));
    if (!now.rows.batch().rows.contains(keys::timer(drain)))
      now.post(std::move(drain));
  }
}

} // namespace reeve
