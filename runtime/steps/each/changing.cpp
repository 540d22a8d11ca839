// An approver's edits and drops among the items of an `each`.

#include "runtime/run/approvals.hpp"
#include "runtime/run/edits.hpp"
#include "runtime/run/nested_lists.hpp"
#include "runtime/steps/each/once_keys.hpp"
#include "runtime/steps/each/opening.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

namespace reeve {
namespace {

/// Where in the stored list each item is that the approver was shown.
std::vector<std::uint32_t> places_of_shown(const item_list& items) {
  std::vector<std::uint32_t> places;
  for (std::uint32_t place = 0; place < items.size(); ++place)
    if (!items[place].note.is_left_out)
      places.push_back(place);
  return places;
}

/// The steps that an earlier try has finished were given the item as it was.
void refuse_if_begun(const active_step& step, const each_step& each, std::uint32_t place,
                     std::uint32_t shown_as, std::string_view field) {
  if (has_begun_pass(step, place / each.items_in_pass()))
    throw unfit_change{
        {std::string{field}, fmt::format("item {} was begun in the run that this one "
                                         "retries, so it can only go on as it is",
                                         shown_as)}};
}

/// Gives the stored places of the items that it has changed.
std::set<std::uint32_t> edit_items(const active_step& step, const each_step& each, item_list& items,
                                   std::vector<replacement> edits, revision& made) {
  const auto places = places_of_shown(items);
  made.edits = check_edits(step, items_to_run(items), edits, true);
  std::set<std::uint32_t> edited;
  for (auto& edit : edits) {
    auto& segments = edit.place.segments;
    const auto shown_as = static_cast<std::uint32_t>(std::get<std::int64_t>(segments.front()));
    segments.erase(segments.begin());
    const auto place = places.at(shown_as);
    refuse_if_begun(step, each, place, shown_as, "edits");
    auto& data = items[place].data;
    replace_in(data.value, edit);
    if (data.masked)
      replace_in(*data.masked, edit, true);
    step.run.secrets.guard(data);
    edited.insert(place);
  }
  return edited;
}

/// An edit may make an item stand for something else, which may have been done already.
void refuse_changed_keys(const active_step& step, const each_step& each, const item_list& before,
                         const item_list& after, const std::set<std::uint32_t>& edited) {
  for (const auto place : edited)
    if (each.once_by && may_change_key(step, each, before[place], after[place]))
      throw unfit_change{
          {"edits", fmt::format("that could change the item's `once_by` key, \"{}\"; drop "
                                "the item instead",
                                before[place].note.key)}};
}

void drop_items(const active_step& step, const each_step& each, item_list& items,
                const std::vector<std::uint32_t>& drop, revision& made) {
  const auto places = places_of_shown(items);
  std::vector<guarded_value> left_out;
  for (const auto index : drop) {
    if (index >= places.size())
      throw unfit_change{
          {"drop", fmt::format("there is no item {}; the {} that are shown count from 0", index,
                               places.size())}};
    auto& item = items[places[index]];
    // A single item that failed halfway can be given up.
    if (each.batch > 0 || has_finished_pass(step, each, places[index]))
      refuse_if_begun(step, each, places[index], index, "drop");
    made.dropped.emplace_back(json::object{{"index", index}, {"item", copy_of(item.data.shown())}});
    left_out.push_back(describe_left_out(item, "dropped", std::nullopt));
    end_keys(step, each, {&item.note, 1}, nullptr, false);
    item.note.key_digest.clear();
    item.note.is_left_out = true;
  }
  add_left_out(step, std::move(left_out));
}

void check_calls_of_item(const active_step& step, std::uint32_t pass, std::size_t shown_as) {
  try {
    check_calls_in(step, pass);
  } catch (unfit_change& unfit) {
    auto& message = unfit.faults.front().message;
    message = fmt::format("item {}, {}", shown_as, message);
    throw;
  }
}

} // namespace

revision each_step::revise(const active_step& step, wanted_changes wanted) const {
  revision made;
  auto list = load_item_list(step.run, step.address());
  const auto before = list;
  const auto edited = edit_items(step, *this, list, std::move(wanted.edits), made);
  refuse_changed_keys(step, *this, before, list, edited);
  drop_items(step, *this, list, wanted.drop, made);

  // Unless an earlier try has begun the list, the items close ranks.
  const bool keeps_places = !step.record().items_digest.empty();
  const auto places = places_of_shown(before);
  std::map<std::uint32_t, std::size_t>
      passes; // With the first edited item of each, as it was shown.
  item_list kept;
  for (std::uint32_t place = 0; place < list.size(); ++place) {
    const bool is_left_out = list[place].note.is_left_out;
    if (edited.contains(place) && !is_left_out)
      passes.emplace(kept.size() / items_in_pass(),
                     std::ranges::lower_bound(places, place) - places.begin());
    if (keeps_places || !is_left_out)
      kept.push_back(std::move(list[place]));
  }
  step.record().has_changed_items |= !edited.empty() || !made.dropped.empty();
  auto shown = items_to_run(kept).shown();
  store_item_list(step, std::move(kept));
  for (const auto& [pass, shown_as] : passes)
    check_calls_of_item(step, pass, shown_as);
  const auto item = forecast_item(step, body.steps);
  if (!item)
    throw unfit_change{{"edits", "a connector has been changed meanwhile; approve without changes, "
                                 "and you will be asked again if the action differs"}};
  made.action =
      describe_question(step, "each", describe_items(step, *this, std::move(shown), *item));
  return made;
}

} // namespace reeve
