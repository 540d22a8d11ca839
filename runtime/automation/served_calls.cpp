#include "runtime/automation/served_calls.hpp"

#include "runtime/automation/deliveries.hpp"
#include "runtime/automation/retrying.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/base/number.hpp"
#include "runtime/webhook/chains.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

/// How long a result that came after its caller had left waits for the call to be repeated.
constexpr duration late_result_span = std::chrono::minutes{10};
/// A run may wait for its approval far longer than `dedupe_window`, which counts from its end.
constexpr duration longest_open_write = std::chrono::days{400};
constexpr duration longest_open_read = std::chrono::days{7};

/// A model that writes the same arguments again may order them differently.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the arguments nest.
json::value with_sorted_keys(const json::value& value) {
  if (const auto* items = value.if_array()) {
    json::array sorted;
    for (const auto& item : *items)
      sorted.push_back(with_sorted_keys(item));
    return sorted;
  }
  if (!value.is_object())
    return value;
  std::vector<std::string_view> names;
  for (const auto& entry : value.get_object())
    names.emplace_back(entry.key());
  std::ranges::sort(names);
  json::object sorted;
  for (const auto name : names)
    sorted[name] = with_sorted_keys(value.at(name));
  return sorted;
}

std::string key_of_tool_call(const automation_context& automation, const json::value& call) {
  auto same = with_sorted_keys(call);
  shorten_numbers(same);
  return keys::seen(automation.id(), sha256("t" + to_json(same)));
}

/// For how long after its end the run's result is the answer to an equal call.
duration span_of_result(const run_record& run, const mcp_stimulus& served) {
  if (run.may_have_written || run.has_left_mark || run.last_approval_stamp)
    return served.dedupe_window;
  const bool was_late = run.reply_wanted_by && run.ended_at >= run.reply_wanted_by;
  return was_late ? late_result_span : duration{};
}

std::optional<run_id> run_of_equal_call(context& ctx, const std::string& key,
                                        const mcp_stimulus& served, const take_tool_call& asked) {
  const auto seen = load<seen_record>(ctx.rows, key);
  if (!seen || !seen->run)
    return std::nullopt;
  const auto id = last_in_chain(ctx.rows, *seen->run);
  const auto run = load<run_record>(ctx.rows, keys::run(id));
  if (run && !has_ended(run->status))
    return id;
  // `retention` may have deleted a run that wrote.
  const auto until = run ? run->ended_at.value_or(id.stamp) + span_of_result(*run, served)
                         : id.stamp + (asked.is_read ? duration{} : served.dedupe_window);
  return ctx.now < until && asked.repeats != id ? std::optional{id} : std::nullopt;
}

} // namespace

void receive_tool_call(automation_context& automation, const take_tool_call& asked) {
  auto& ctx = automation.ctx;
  const auto* served = automation.definition().mcp();
  if (served == nullptr)
    return ctx.refuse(response_code::not_found, "This automation no longer serves tools.");
  const auto call = std::make_shared<json::value>(
      json::object{{"tool", asked.tool}, {"arguments", asked.arguments}});
  const trigger_facts trigger{
      .type = trigger_type::mcp, .time = ctx.now, .event = asked.tool, .depth = ctx.depth};
  const auto stamp = automation.next_stamp();
  auto key = key_of_tool_call(automation, *call);
  if (const auto first = run_of_equal_call(ctx, key, *served, asked)) {
    ctx.reply.run = first;
    return log_delivery(automation, stamp,
                        {trigger, delivery_outcome::duplicate,
                         fmt::format("an equal call started {}", to_string(*first)), first});
  }
  delivery_record record;
  if (automation.record.state != automation_state::active)
    record = {trigger, delivery_outcome::paused, "the automation is paused"};
  else if (auto reason = why_too_deep(ctx.depth))
    record = {trigger, delivery_outcome::skipped, *std::move(reason)};
  else
    record = start_for_log(automation, {.trigger = trigger,
                                        .stored = {{"application/json", {}, to_json(*call)}},
                                        .value = call,
                                        .reply_wanted_by = asked.reply_wanted_by});
  log_delivery(automation, stamp, record);
  if (!record.run)
    return ctx.refuse(response_code::conflict, record.reason);
  ctx.rows.put(std::move(key), seen_record{stamp, record.run},
               stamp + served->dedupe_window +
                   (asked.is_read ? longest_open_read : longest_open_write));
  ctx.reply = {.code = response_code::accepted, .run = record.run};
}

} // namespace reeve
