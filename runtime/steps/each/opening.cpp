#include "runtime/steps/each/opening.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/run/approvals.hpp"
#include "runtime/run/batch_approvals.hpp"
#include "runtime/run/nested_lists.hpp"
#include "runtime/run/rendering.hpp"
#include "runtime/run/spending.hpp"
#include "runtime/run/step_endings.hpp"
#include "runtime/steps/each/items.hpp"
#include "runtime/steps/each/once_keys.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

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

/// Renders `items`, and gives their digest too. None if the step has failed.
std::optional<guarded_value> render_items(const active_step& step, const each_step& each,
                                          std::string& digest) {
  auto rendered = render_guarded(step.data(), each.items);
  if (!succeeded(step, rendered))
    return std::nullopt;
  auto problem = unusable(rendered->value);
  digest = sha256(to_json(rendered->value)) + (each.batch > 0 ? std::to_string(each.batch) : "");
  // A retry reuses finished items by their index, which means nothing in another list.
  if (const auto& earlier = step.record().items_digest;
      !problem && !earlier.empty() && earlier != digest)
    problem = "the items differ from those of the run being retried, so it is not known which are "
              "done; retry with the list as it was, or with `from_step` to do them all again";
  if (!problem)
    return *std::move(rendered);
  step_failed(step, error_cause::step_error, *problem);
  return std::nullopt;
}

bool needs_own_list(const active_step& step, const each_step& each) {
  const auto& rule = step.spec.approval;
  return each.once_by || (rule && (rule->may_drop || !rule->edit.empty())) ||
         step.record().has_item_notes;
}

/// A retry goes on with the list as it ran, with what approvers had changed in it.
bool choose_items(const active_step& step, const each_step& each, guarded_value source) {
  const bool is_resumed = !step.record().items_digest.empty();
  const bool has_list = is_resumed && step.record().has_item_notes;
  auto items = has_list ? load_item_list(step.run, step.address()) : split_items(std::move(source));
  // `once_by` may be new since the earlier try.
  const auto has_key = [](const listed_item& item) { return !item.note.key.empty(); };
  if (each.once_by && std::ranges::none_of(items, has_key) && !make_keys(step, each, items))
    return false;
  take_keys(step, each, items, is_resumed);
  if (!is_resumed)
    std::erase_if(items, [](const listed_item& item) { return item.note.is_left_out; });
  store_item_list(step, std::move(items));
  step.at.step.has_items = true;
  return true;
}

/// Nobody is asked about a list of which `once_by` has left nothing.
bool is_approved(const active_step& step, const each_step& each, const guarded_value& items,
                 const item_forecast& item) {
  const auto& rule = step.spec.approval;
  if (each.once_by && items.value.get_array().empty() && (!rule || rule->inputs.empty()))
    return true;
  const auto describe = [&] { return describe_items(step, each, copy_of(items.shown()), item); };
  return is_cleared(step, "each", describe, {item.classes.begin(), item.classes.end()}).has_value();
}

} // namespace

json::object describe_items(const active_step& step, const each_step& each, json::value shown_items,
                            const item_forecast& item) {
  json::object shown{{"items", std::move(shown_items)}, {"covers", preview_actions(step, item)}};
  if (each.batch > 0)
    shown["batch"] = each.batch;
  if (step.record().left_out > 0)
    shown["left_out"] = step.record().left_out;
  return shown;
}

bool open_items(const active_step& step, const each_step& each) {
  std::string digest;
  auto items = render_items(step, each, digest);
  if (!items)
    return false;
  step.record().batch = each.batch;
  const bool has_own_list = needs_own_list(step, each);
  if (has_own_list) {
    if (!step.at.step.has_items && !choose_items(step, each, *std::move(items)))
      return false;
    items = items_to_run(load_item_list(step.run, step.address()));
  } else if (step.spec.approval && step.spec.approval->message) {
    store_items(step, *items); // The message may name them.
  }
  const auto item = forecast_item(step, each.body.steps);
  const auto count = items->value.get_array().size();
  // A retry has paid for some of its items already.
  const auto unpaid = step.record().items_digest.empty() ? each.passes_for(count) : 0;
  // The message comes first, since waiting for its scripts would lose the ledger's answer.
  if (!item || (count > 0 && item->fixed_cost > 0 && !evaluate_message(step)) ||
      !fixed_costs_fit(step, item->fixed_cost, unpaid) || !is_approved(step, each, *items, *item))
    return false;
  step.record().items_digest = std::move(digest);
  if (!has_own_list)
    store_items(step, *items);
  auto& loop = open_loop(step, each.passes_for(step.record().item_count));
  loop.doubts_writes = each.once_by && count > 0 && may_lack_keys(step);
  if (step.spec.approval) {
    for (const auto& [inner, target] : item->targets)
      loop.covered.push_back(digest_of_target(target));
    step.run.ctx.rows.put(step.key(keys::run_part::variables),
                          large_text{to_json(step.run.workspace.variables)});
  }
  return true;
}

} // namespace reeve
