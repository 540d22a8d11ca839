#include "runtime/steps/each/each.hpp"

#include "runtime/run/nested_lists.hpp"
#include "runtime/run/step_endings.hpp"
#include "runtime/steps/each/items.hpp"
#include "runtime/steps/each/once_keys.hpp"
#include "runtime/steps/each/opening.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

/// Empty unless the step has a list of its own.
std::vector<item_note> notes_of_pass(const active_step& step, const each_step& each,
                                     std::uint32_t pass) {
  if (!step.at.step.has_items)
    return {};
  const auto first = pass * each.items_in_pass();
  return load_notes(step.run, step.address(), first,
                    std::min(each.items_in_pass(), step.record().item_count - first));
}

void open_next_pass(const active_step& step, const each_step& each) {
  const auto pass = step.at.step.loop.value().started++;
  const auto notes = notes_of_pass(step, each, pass);
  if (notes.empty() || !std::ranges::all_of(notes, &item_note::is_left_out))
    open_list(step, pass);
  else
    store_result(step, pass, {});
}

/// How many items of the `each` this run has taken over whole.
std::size_t count_finished_items(const active_step& step, const each_step& each) {
  if (step.record().items_digest.empty())
    return 0;
  std::size_t count = 0;
  const auto size = each.items_in_pass();
  const auto prefix = step.address() + '[';
  const auto last_step = "]." + each.body.steps.back().id;
  for_each_carried_step(
      step.run, prefix, [&](const std::string& address, const step_record& inner) {
        if (inner.passed && address.ends_with(last_step))
          count += std::min<std::size_t>(
              size, step.record().item_count - size * std::stoul(address.substr(prefix.size())));
      });
  return count;
}

} // namespace

wait_length each_step::fixed_wait() const {
  const auto rounds = (passes_for(written_items) + concurrency - 1) / concurrency;
  return fixed_wait_of(body.steps) * static_cast<double>(rounds);
}

void each_step::begin(const active_step& step) const {
  if (!step.at.step.loop && !open_items(step, *this))
    return;
  auto& loop = *step.at.step.loop;
  if (!loop.failure && loop.started < loop.total && loop.deadline <= step.time())
    loop.failure = {error_cause::timeout, "the `each` ran out of time", step.address()};
  while (!loop.failure && loop.started < loop.total && loop.open < concurrency &&
         has_room_for_list(step))
    open_next_pass(step, *this);
  if (loop.open > 0) {
    step.at.step.phase = step_phase::looping;
  } else if (loop.failure) {
    step_failed(step, *loop.failure);
  } else {
    if (loop.doubts_writes)
      note_keys_complete(step);
    gather_results(step, loop.total);
  }
}

void each_step::on_inner_end(const active_step& step, cursor& inner,
                             const std::optional<run_error>& error) const {
  auto& loop = step.at.step.loop.value();
  item_result outcome{"null"};
  if (error) {
    outcome.failed_step = error->step.substr(error->step.rfind('.') + 1);
    outcome.error = error->message;
    if (is_refusal(error->cause) ||
        ((!step.spec.continue_on_error || ends_all_lists(error->cause)) && !loop.failure))
      loop.failure = error;
    else if (step.spec.continue_on_error && !ends_all_lists(error->cause))
      warn_of_passing(step.run, *error);
    inner.has_passed_failure = true;
  } else {
    auto [output, sealed] = last_output_of(step.run, inner);
    outcome = {.output = std::move(output), .sealed_output = std::move(sealed)};
  }
  const auto pass = inner.nest.back().index;
  end_keys(step, *this, notes_of_pass(step, *this, pass), &inner, !error);
  store_result(step, pass, std::move(outcome));
  close_list(step, inner);
}

void each_step::give_up_items(const active_step& step) const {
  auto& run = step.run;
  const auto notes = load_notes(run, step.address(), 0, step.record().item_count);
  const std::size_t size = items_in_pass();
  const auto from = [&](std::size_t pass) {
    return std::span{notes}.subspan(std::min(pass * size, notes.size()));
  };
  for (const auto& at : run.record.cursors) {
    if (!at.is_inside(step.at) || at.nest.size() != step.at.nest.size() + 1 || at.tool)
      continue;
    const auto rest = from(at.nest.back().index);
    end_keys(step, *this, rest.first(std::min(size, rest.size())), &at, run.is_at_end(at));
  }
  end_keys(step, *this, from(step.at.step.loop ? step.at.step.loop->started : 0), nullptr, false);
}

guarded_value each_step::load_item(run_state& run, const std::string& address,
                                   std::uint32_t index) const {
  if (batch == 0)
    return std::move(load_stored_items(run, address, index, 1).front());
  const auto record = run.find_step(address).value();
  const auto first = index * batch;
  const auto count = std::min(batch, record.item_count - first);
  const auto notes = record.has_item_notes ? load_notes(run, address, first, count)
                                           : std::vector<item_note>(count);
  item_list own;
  for (auto& value : load_stored_items(run, address, first, count))
    own.push_back({std::move(value), notes.at(own.size())});
  return items_to_run(std::move(own));
}

guarded_value each_step::load_list(run_state& run, const std::string& address,
                                   std::string_view field) const {
  const auto record = run.find_step(address).value_or(step_record{});
  guarded_value list{json::array{}};
  if (field == "left_out")
    list = load_left_out(run, address);
  else if (record.status != step_status::skipped)
    list = items_to_run(load_item_list(run, address));
  if (record.is_withholding && list.masked) {
    list.value = copy_of(*list.masked);
    list.is_withheld = true;
  }
  return list;
}

std::string each_step::describe_reuse(const active_step& step, const run_id& earlier) const {
  if (const auto count = count_finished_items(step, *this); count > 0)
    return fmt::format(" Items that are finished, and will not be done again: {}.", count);
  const auto before = load<step_record>(step.run.ctx.rows,
                                        keys::part(earlier, keys::run_part::step, step.address()));
  return before && before->has_changed_items && step.record().items_digest.empty()
             ? " Approvers edited or dropped items there. This list is new, and lacks those "
               "changes."
             : "";
}

} // namespace reeve
