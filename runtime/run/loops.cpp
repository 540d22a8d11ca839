#include "runtime/run/loops.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/run/approvals.hpp"
#include "runtime/views/object_writer.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

using keys::run_part;

/// Nested loops multiply their concurrency, and the header holds every open item.
constexpr std::size_t most_cursors = 1000;

std::optional<std::string> unusable(const json::value& items) {
  if (!items.is_array())
    return fmt::format("`items` must be a list, but it is {}", describe_type(items));
  if (items.get_array().size() > limits::items_in_each)
    return fmt::format("an `each` takes at most {} items, but there are {}", limits::items_in_each,
                       items.get_array().size());
  return std::nullopt;
}

void store_items(const active_step& step, const json::array& items) {
  for (std::size_t first = 0; first < items.size(); first += items_per_row) {
    std::vector<std::string> texts;
    for (auto index = first; index < std::min(first + items_per_row, items.size()); ++index)
      texts.push_back(to_json(items[index]));
    step.run.now.rows.put(
        keys::part(step.run.record.id, run_part::piece, step.address(), first / items_per_row),
        texts);
  }
}

/// False if the step failed, or waits for approval.
bool open_loop(const active_step& step, const each_step& each) {
  const auto items = each.items.render(step.data());
  if (!succeeded(step, items))
    return false;
  auto problem = unusable(*items);
  auto digest = sha256(to_json(*items));
  // A retry reuses finished items by their index, which means nothing in another list.
  if (const auto& earlier = step.record().items_digest;
      !problem && !earlier.empty() && earlier != digest)
    problem = "the items differ from those of the run being retried; retry with `from_step`";
  if (problem) {
    step_failed(step, error_cause::step_error, *problem);
    return false;
  }
  if (!is_cleared(step, "each", "items", &*items))
    return false;
  step.record().items_digest = std::move(digest);
  store_items(step, items->get_array());
  const auto limit = step.spec.timeout ? step.time() + *step.spec.timeout : never;
  step.at.step.loop = {.total = static_cast<std::uint32_t>(items->get_array().size()),
                       .deadline = std::min(limit, step.at.deadline)};
  return true;
}

void open_item(const active_step& step, loop_progress& loop) {
  auto nest = step.at.nest;
  nest.push_back({step.at.position, loop.started++});
  ++loop.open;
  step.run.record.cursors.push_back({.nest = std::move(nest),
                                     .deadline = loop.deadline,
                                     .covered = step.at.covered || step.spec.approval.has_value()});
}

void gather_results(const active_step& step, std::uint32_t total) {
  auto& rows = step.run.now.rows;
  std::vector<std::string> result_keys;
  for (std::uint32_t index = 0; index < total; ++index)
    result_keys.push_back(
        keys::part(step.run.record.id, run_part::item_result, step.address(), index));
  rows.prefetch(result_keys);
  std::vector<std::string> outputs;
  std::vector<std::string> errors;
  for (std::uint32_t index = 0; index < total; ++index) {
    auto item = load_existing<item_result>(rows, result_keys[index]);
    outputs.push_back(std::move(item.output));
    if (!item.failed_step.empty())
      errors.push_back(object_writer{}
                           .number("index", index)
                           .text("step", item.failed_step)
                           .text("message", item.error)
                           .finish());
  }
  step.record().item_errors = json_list(errors);
  finish_step_with_text(step, json_list(outputs));
}

cursor& parent_of(run_state& run, const cursor& item) {
  const std::vector<item_place> outer{item.nest.begin(), item.nest.end() - 1};
  for (auto& at : run.record.cursors)
    if (at.nest == outer)
      return at;
  throw unreadable_row{"an item has no `each` around it"};
}

} // namespace

void take(const active_step& step, const each_step& each) {
  if (!step.at.step.loop && !open_loop(step, each))
    return;
  auto& loop = *step.at.step.loop;
  if (!loop.failure && loop.started < loop.total && loop.deadline <= step.time())
    loop.failure = {error_cause::timeout, "the `each` ran out of time", step.address()};
  while (!loop.failure && loop.started < loop.total && loop.open < each.concurrency &&
         (loop.open == 0 || step.run.record.cursors.size() < most_cursors))
    open_item(step, loop);
  if (loop.open > 0)
    step.at.step.phase = step_phase::looping;
  else if (loop.failure)
    step_failed(step, *loop.failure);
  else
    gather_results(step, loop.total);
}

void finish_item(run_state& run, cursor& item, std::optional<run_error> error) {
  const active_step each{run, parent_of(run, item)};
  auto& progress = each.at.step;
  auto& loop = progress.loop.value();
  item_result outcome{"null"};
  if (error) {
    outcome.failed_step = error->step.substr(error->step.rfind('.') + 1);
    outcome.error = error->message;
    if (error->cause == error_cause::denied || (!each.spec.continue_on_error && !loop.failure))
      loop.failure = std::move(error);
  } else if (!item.last_output.empty()) {
    outcome.output = run.find_step(item.last_output).value().output;
  }
  progress.gathered_bytes += outcome.output.size() + 1;
  if (progress.gathered_bytes > limits::body_bytes && !loop.failure)
    loop.failure = {error_cause::step_error, output_too_large(), each.address()};
  run.now.rows.put(
      keys::part(run.record.id, run_part::item_result, each.address(), item.nest.back().index),
      outcome);
  --loop.open;
  progress.phase = step_phase::ready;
  run.record.cursors.remove_if([&item](const cursor& at) { return &at == &item; });
}

} // namespace reeve
