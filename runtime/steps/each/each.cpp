#include "runtime/steps/each/each.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"
#include "runtime/rows/scanning.hpp"
#include "runtime/run/approvals.hpp"
#include "runtime/run/batch_approvals.hpp"
#include "runtime/run/rendering.hpp"
#include "runtime/run/spending.hpp"
#include "runtime/run/step_endings.hpp"
#include "runtime/steps/each/forecast.hpp"
#include "runtime/steps/each/items.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

using keys::run_part;

/// Nested loops multiply their concurrency, and the header holds every open item.
constexpr std::size_t most_cursors = 1000;

value_template read_items(const reading::field& source, const reading::step_position& at) {
  if (!source)
    return {};
  const auto* list = source.value().if_array();
  if (list != nullptr && list->size() > limits::items_in_each)
    source.refuse(fmt::format("an `each` takes at most {} items", limits::items_in_each));
  if (is_text(source.value()))
    source.value() = std::string{trim(source.value().get_string())};
  if (list == nullptr &&
      !(is_text(source.value()) && source.value().get_string().starts_with("{{")))
    source.refuse_type("a list, or a template that gives one, such as \"{{ stimulus.orders }}\"");
  return read_value_template(source, at.sees());
}

step_kind_ptr read_each(const reading::field& source, const reading::step_position& at) {
  reading::object_reader keys{source};
  auto each = std::make_shared<each_step>();
  const auto items = keys.require("items");
  each->items = read_items(items, at);
  if (items && items.value().is_array())
    each->written_items = items.value().get_array().size();
  const auto body = keys.require("steps");
  auto inside = at;
  inside.in_each = true;
  inside.concurrent_in = "each";
  each->body.steps = read_step_list(body, inside);
  if (body && body.value().is_array() && each->body.steps.empty())
    body.refuse("an `each` needs at least one step");
  for (const auto& inner : each->body.steps)
    (*at.standings)[inner.id] = reading::step_standing::inside_finished_each;
  each->concurrency =
      keys.get_or_fill("concurrency", 1).count(1, limits::each_concurrency).value_or(1);
  finish_kind(keys);
  return each;
}

std::vector<const json::value*> find_body(const json::value& source) {
  return {member(source, "steps")};
}

std::optional<std::string> unusable(const json::value& items) {
  if (!items.is_array())
    return fmt::format("`items` must be a list, but it is {}", describe_type(items));
  if (items.get_array().size() > limits::items_in_each)
    return fmt::format("an `each` takes at most {} items, but there are {}", limits::items_in_each,
                       items.get_array().size());
  return std::nullopt;
}

/// Asks every cap for the whole amount, and gives it back for the items to reserve.
bool fixed_costs_fit(const active_step& step, money per_item, std::size_t count) {
  const auto items = static_cast<money>(count);
  if (per_item == 0 || items == 0)
    return true;
  const auto total = std::min(per_item, std::numeric_limits<money>::max() / items) * items;
  if (!reserve(step, {total, total}, fmt::format("the {} items", count)))
    return false;
  release(step);
  return true;
}

/// False if the step failed, or has to wait.
bool open_loop(const active_step& step, const each_step& each) {
  const auto rendered = render_guarded(step.data(), each.items);
  if (!succeeded(step, rendered))
    return false;
  const auto* items = &rendered->value;
  auto problem = unusable(*items);
  auto digest = sha256(to_json(*items));
  // A retry reuses finished items by their index, which means nothing in another list.
  if (const auto& earlier = step.record().items_digest;
      !problem && !earlier.empty() && earlier != digest)
    problem = "the items differ from those of the run being retried, so it is not known which are "
              "done; retry with the list as it was, or with `from_step` to do them all again";
  if (problem) {
    step_failed(step, error_cause::step_error, *problem);
    return false;
  }
  const auto item = forecast_item(step, each.body.steps);
  if (!item)
    return false;
  // A retry has paid for some of its items already.
  const auto unpaid = step.record().items_digest.empty() ? items->get_array().size() : 0;
  const auto describe = [&] {
    return json::object{{"items", copy_of(rendered->shown())},
                        {"covers", preview_actions(step, *item)}};
  };
  if (!fixed_costs_fit(step, item->fixed_cost, unpaid) ||
      !is_cleared(step, "each", describe, {item->classes.begin(), item->classes.end()}))
    return false;
  step.record().items_digest = std::move(digest);
  store_items(step, *rendered);
  const auto limit = step.spec.timeout ? step.time() + *step.spec.timeout : never;
  step.at.step.loop = {.total = static_cast<std::uint32_t>(items->get_array().size()),
                       .deadline = std::min(limit, step.at.deadline)};
  if (step.spec.approval)
    for (const auto& [inner, target] : item->targets)
      step.at.step.loop->covered.push_back(digest_of_target(target));
  return true;
}

void open_item(const active_step& step, loop_progress& loop) {
  auto nest = step.at.nest;
  nest.push_back({step.at.position, loop.started++});
  ++loop.open;
  step.run.record.cursors.push_back({.nest = std::move(nest), .deadline = loop.deadline});
}

/// How many items of the `each` this run has taken over whole from the run `earlier`.
std::size_t count_finished_items(const active_step& step, const each_step& each,
                                 const run_id& earlier) {
  auto& run = step.run;
  const auto prefix = keys::part(earlier, keys::run_part::step);
  const auto last_step = "]." + each.body.steps.back().id;
  std::size_t count = 0;
  const auto items = key_range::with_prefix(prefix + step.address() + '[');
  for_each_row(run.ctx.rows, items, [&](const row& stored) {
    if (stored.key.ends_with(last_step) &&
        run.find_step(stored.key.substr(prefix.size())).value_or(step_record{}).passed)
      ++count;
  });
  return count;
}

} // namespace

const step_reader each_reader{.key = "each", .read = read_each, .find_lists = find_body};

wait_length each_step::fixed_wait() const {
  const auto rounds = (written_items + concurrency - 1) / concurrency;
  return fixed_wait_of(body.steps) * static_cast<double>(rounds);
}

void each_step::begin(const active_step& step) const {
  if (!step.at.step.loop && !open_loop(step, *this))
    return;
  auto& loop = *step.at.step.loop;
  if (!loop.failure && loop.started < loop.total && loop.deadline <= step.time())
    loop.failure = {error_cause::timeout, "the `each` ran out of time", step.address()};
  while (!loop.failure && loop.started < loop.total && loop.open < concurrency &&
         (loop.open == 0 || step.run.record.cursors.size() < most_cursors))
    open_item(step, loop);
  if (loop.open > 0)
    step.at.step.phase = step_phase::looping;
  else if (loop.failure)
    step_failed(step, *loop.failure);
  else
    gather_results(step, loop.total);
}

void each_step::on_inner_end(const active_step& step, cursor& inner,
                             const std::optional<run_error>& error) const {
  auto& run = step.run;
  auto& progress = step.at.step;
  auto& loop = progress.loop.value();
  item_result outcome{"null"};
  if (error) {
    outcome.failed_step = error->step.substr(error->step.rfind('.') + 1);
    outcome.error = error->message;
    if (is_refusal(error->cause) || (!step.spec.continue_on_error && !loop.failure))
      loop.failure = error;
    else if (step.spec.continue_on_error)
      warn_of_passing(run, *error);
  } else if (!inner.last_output.empty()) {
    auto last = run.find_step(inner.last_output).value();
    outcome.output = std::move(last.output);
    outcome.sealed_output = std::move(last.sealed_output);
  }
  store_result(step, inner.nest.back().index, std::move(outcome));
  --loop.open;
  progress.phase = step_phase::ready;
  run.record.cursors.remove_if([&inner](const cursor& at) { return &at == &inner; });
}

guarded_value each_step::load_item(run_state& run, const std::string& address,
                                   std::uint32_t index) const {
  return load_stored_item(run, address, index);
}

std::string each_step::describe_reuse(const active_step& step, const run_id& earlier) const {
  const auto count = count_finished_items(step, *this, earlier);
  return count == 0
             ? ""
             : fmt::format(" Items that are finished, and will not be done again: {}.", count);
}

} // namespace reeve
