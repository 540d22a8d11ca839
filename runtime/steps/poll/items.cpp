#include "runtime/steps/poll/items.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/base/text.hpp"
#include "runtime/records/sealed_payload.hpp"
#include "runtime/run/key_templates.hpp"
#include "runtime/run/run_files.hpp"
#include "runtime/run/scripts.hpp"
#include "runtime/run/step_endings.hpp"
#include "runtime/steps/poll/lists.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

constexpr std::uint64_t work_for_polled_id = 10'000;
constexpr std::size_t longest_shown_id = 200;
constexpr duration sample_span = std::chrono::days{7};
/// A list that has this many items each time is taken for a window on a longer one.
constexpr std::size_t least_window = 10;

struct named_item {
  const guarded_value* data = nullptr;
  std::string id_digest;
  std::string shown_id;
  std::string warning;

  [[nodiscard]] std::string content() const {
    constexpr std::size_t digest_bytes = 8;
    return sha256(to_json(data->shown())).substr(0, digest_bytes);
  }
};

run_scope scope_of_polled(const active_step& step, const item_list& items, std::uint32_t index) {
  return run_scope{step.run, {{step.at.position, index}}}.with_item(items[index].data);
}

/// Gives each id once, oldest first. An item without one is a fault, but holds up no other.
std::vector<named_item> name_items(const active_step& step, const poll_items_step& rule,
                                   const item_list& items, poll_findings& found) {
  std::vector<named_item> named;
  std::map<std::string, std::size_t> place_of;
  const auto count = static_cast<std::uint32_t>(items.size());
  for (std::uint32_t age = 0; age < count; ++age) {
    const auto index = rule.is_oldest_first ? age : count - 1 - age;
    const auto& data = items[index].data;
    const auto id = render_key(scope_of_polled(step, items, index), rule.id);
    if (!id) {
      if (found.fault.empty())
        found.fault = step.run.secrets.in_message(fmt::format(
            "item {} has no `id`, so it can start no run: {}", index, id.error().message));
      continue;
    }
    const auto [first, is_new] = place_of.emplace(keys::digest_of_key(id->text), named.size());
    if (is_new) {
      named.push_back({&data, first->first, shorten(id->shown, longest_shown_id)});
    } else if (auto& earlier = named[first->second];
               earlier.warning.empty() && !same_json(earlier.data->value, data.value)) {
      earlier.warning = fmt::format("different items have the id \"{}\", so they count as one; if "
                                    "they are not, make `id` tell them apart",
                                    earlier.shown_id);
      step.run.warn({}, earlier.warning);
    }
  }
  return named;
}

polled_item as_stimulus(run_state& run, const named_item& item) {
  const auto& data = *item.data;
  payload_record stored{.body = {"application/json", {}, to_json(data.value)},
                        .files = held_files_in(run, data.value)};
  if (data.masked) {
    stored.sealed = run.ctx.node.sealer().seal(encode(true_payload{run.record.version, stored}));
    stored.body.bytes = to_json(*data.masked);
  }
  return {item.id_digest, item.content(), item.shown_id, std::move(stored), item.warning};
}

void keep_sample(run_state& run, const named_item& newest) {
  const auto span = std::min(run.version().definition.retention.value_or(sample_span), sample_span);
  auto key = keys::poll_sample(run.record.id.owner());
  if (const auto kept = load<poll_sample>(run.ctx.rows, key);
      kept && kept->version == run.record.version && kept->item.content == newest.content() &&
      kept->kept_until > run.ctx.now + span / 2)
    return;
  const poll_sample sample{as_stimulus(run, newest), run.record.version, run.ctx.now + span};
  run.ctx.rows.put(std::move(key), sample, sample.kept_until);
}

/// Gives the items that need a run. It records the ids of the others, where that is due.
std::vector<named_item*> sort_out(run_state& run, std::vector<named_item>& named, bool notes_only) {
  const auto now = run.ctx.now;
  const std::string read{text_member(run.stimulus(), "read")};
  std::vector<std::string> id_keys;
  id_keys.reserve(named.size());
  for (const auto& item : named)
    id_keys.push_back(keys::poll_id(run.record.id.owner(), item.id_digest));
  const auto rows = run.ctx.rows.get_all(id_keys);
  std::vector<named_item*> fresh;
  for (std::size_t index = 0; index < named.size(); ++index) {
    auto& item = named[index];
    const auto known = rows[index] ? decode<poll_id_record>(*rows[index]) : poll_id_record{};
    if (known.read == read && known.kept_until >= now + poll_id_span)
      continue;
    // Another read may be of another list, whose ids mean other things.
    if (notes_only ||
        (known.kept_until > now && (known.read == read || known.content == item.content()))) {
      const auto noted = poll_id_record::listed_at(now, read, item.content());
      run.ctx.rows.put(std::move(id_keys[index]), noted, noted.kept_until);
    } else {
      fresh.push_back(&item);
    }
  }
  return fresh;
}

/// Nothing ties a list of only new items to the one before it.
void warn_of_gap(run_state& run, named_item& oldest, std::size_t count) {
  oldest.warning = fmt::format("all {} items of the list are new, and it seems to hold only the "
                               "latest, so older ones may have been missed; poll more often, or "
                               "read more of the list",
                               count);
  run.warn({}, oldest.warning);
}

} // namespace

void poll_items_step::begin(const active_step& step) const {
  auto& run = step.run;
  const auto list = find_polled_list(step, *this);
  if (!succeeded(step, list))
    return;
  const auto& all = list->items;
  spend_work(work_for_polled_id * all.size());
  if (!evaluate_for_each(step, id_scripts, all.size(),
                         [&](std::uint32_t index) { return scope_of_polled(step, all, index); }))
    return;
  poll_findings found{.listed = static_cast<std::uint32_t>(all.size()),
                      .was_paged = list->was_paged,
                      .lacks_newest = list->has_more && is_oldest_first,
                      .service_time = list->service_time};
  auto named = name_items(step, *this, all, found);
  if (named.empty() && !found.fault.empty())
    return step_failed(step, error_cause::step_error, found.fault);
  const auto& plan = run.stimulus();
  const auto fresh = sort_out(run, named, plan.at("notes_only").as_bool());
  if (found.lacks_newest && fresh.empty())
    return step_failed(step, error_cause::step_error,
                       "the list comes oldest first and goes on past what was read, so new items "
                       "would never be seen; read all of it with `paginate`, and give no `limit`");
  if (const auto before = integer_member(plan, "listed_before");
      before && !is_oldest_first && !fresh.empty() && fresh.size() == named.size() &&
      (list->has_more || (all.size() >= least_window && std::cmp_equal(*before, all.size()))))
    warn_of_gap(run, *fresh.front(), fresh.size());
  for (const auto* item : fresh)
    run.ctx.rows.put(keys::polled_item(run.record.id, found.fresh++), as_stimulus(run, *item));
  if (!named.empty())
    keep_sample(run, named.back());
  run.ctx.rows.put(keys::part(run.record.id, keys::run_part::polled), found);
  finish_step_with_text(step, {});
}

} // namespace reeve
