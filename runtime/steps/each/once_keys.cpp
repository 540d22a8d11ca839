#include "runtime/steps/each/once_keys.hpp"

#include "runtime/api/entries.hpp"
#include "runtime/records/state.hpp"
#include "runtime/run/key_templates.hpp"
#include "runtime/run/nested_lists.hpp"
#include "runtime/run/scripts.hpp"
#include "runtime/run/step_endings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace reeve {
namespace {

constexpr std::uint64_t work_for_key = 5000;
constexpr std::size_t most_keys_in_entry = 20;

std::string row_of_key(const active_step& step, const item_note& note) {
  return keys::once_key(step.run.record.id.owner(), step.spec.id, note.key_digest);
}

run_id first_try_of(const run_record& run) {
  return run.first_try.value_or(run.id);
}

void put_key(const active_step& step, const item_note& note, once_status status, instant expires_at,
             bool has_written) {
  auto& ctx = step.run.ctx;
  const auto& run = step.run.record;
  ctx.shared.put(
      ctx.rows, row_of_key(step, note),
      once_record{status, note.key, run.id, first_try_of(run), ctx.now, expires_at, has_written});
}

/// The runs that led to this retry. Others of its chain may have gone their own ways.
std::set<run_id> earlier_tries(run_state& run) {
  std::set<run_id> tries;
  for (auto earlier = run.record.retry_of; earlier;) {
    tries.insert(*earlier);
    earlier = load<run_record>(run.ctx.rows, keys::run(*earlier)).value_or(run_record{}).retry_of;
  }
  return tries;
}

run_scope scope_of_item(const active_step& step, const listed_item& item, std::uint32_t index) {
  auto nest = step.at.nest;
  nest.push_back({step.at.position, index});
  return run_scope{step.run, std::move(nest)}.with_item(item.data);
}

/// Takes the keys of one list, and collects the items that it has to leave out.
class key_taker {
public:
  key_taker(const active_step& step, const each_step& each, bool is_resumed)
      : step_(&step), each_(&each), is_resumed_(is_resumed),
        earlier_tries_(earlier_tries(step.run)) {}

  /// `items` are those of the pass of that index. Unless the list is resumed, it has no passes yet.
  void take_for(std::span<listed_item> items, std::uint32_t pass) {
    auto& ctx = step_->run.ctx;
    std::vector<std::optional<once_record>> found;
    for (const auto& item : items)
      found.push_back(
          item.note.key_digest.empty()
              ? std::nullopt
              : ctx.shared.load<once_record>(ctx.rows, row_of_key(*step_, item.note), ctx.now));
    // Its steps may have been edited since.
    const auto is_finished_by_us = [&](const std::optional<once_record>& key) {
      return key && key->status == once_status::finished && earlier_tries_.contains(key->run);
    };
    const bool is_done =
        is_resumed_ &&
        (has_finished_pass(*step_, *each_, pass) ||
         (std::ranges::any_of(found, is_finished_by_us) && has_begun_pass(*step_, pass)));
    const auto is_lost = [&](std::optional<once_record>& key) { return key && !may_take(*key); };
    // Its finished steps were given the whole batch, so it cannot go on with a part.
    const bool is_broken = is_resumed_ && !is_done && std::ranges::any_of(found, is_lost) &&
                           has_begun_pass(*step_, pass);
    for (std::size_t index = 0; index < items.size(); ++index) {
      auto& note = items[index].note;
      if (note.key_digest.empty())
        continue;
      if (is_done && is_lost(found[index]))
        note.key_digest.clear();
      else if (is_lost(found[index]) || is_broken)
        leave_out(items[index], is_lost(found[index]) ? found[index] : std::nullopt);
      else
        take(note, found[index].value_or(once_record{}).status == once_status::unfinished);
    }
  }

  void finish() {
    add_left_out(*step_, std::move(left_out_));
    for (const auto& [reason, tally] : by_reason_)
      step_->note(entries::items_left_out{reason, tally.count, to_json(tally.first_keys)});
    for (const auto& [holder, count] : unfinished_)
      step_->run.warn(step_->address(),
                      fmt::format("{} left out, since the run {} did not finish {}, and may have "
                                  "written; retry that run, or have an admin free the keys",
                                  count == 1 ? "1 item was" : fmt::format("{} items were", count),
                                  to_string(holder), count == 1 ? "it" : "them"));
    if (has_broken_batch_)
      step_->run.warn(step_->address(),
                      "a batch was left out, since another run has taken some of its "
                      "items; the next new run does the others");
  }

private:
  /// A run whose definition no longer validates ends without freeing its keys.
  bool has_holder_ended(const run_id& holder) {
    const auto [known, is_new] = ended_.try_emplace(holder, false);
    if (is_new && holder != step_->run.record.id) {
      const auto run = load<run_record>(step_->run.ctx.rows, keys::run(holder));
      known->second = !run || has_ended(run->status);
    }
    return known->second;
  }

  bool may_take(once_record& key) {
    const auto& run = step_->run.record;
    if (key.status == once_status::held && has_holder_ended(key.run))
      key.status = once_status::unfinished;
    // A retry that takes the step anew needs the items that it had only looked at.
    if (key.status == once_status::finished)
      return !key.has_written && earlier_tries_.contains(key.run);
    return key.status == once_status::unfinished && key.run != run.id &&
           key.first_try == first_try_of(run) && (is_resumed_ || run.repeats_writes_for != 0);
  }

  void take(item_note& note, bool was_unfinished) {
    note.has_written = was_unfinished;
    if (step_->run.record.dry_run)
      note.key_digest.clear();
    else
      put_key(*step_, note, once_status::held, never, was_unfinished);
  }

  void leave_out(listed_item& item, const std::optional<once_record>& key) {
    const std::string_view reason = key ? name_of(key->status) : "batch";
    left_out_.push_back(
        describe_left_out(item, reason, key ? std::optional{key->run} : std::nullopt));
    auto& tally = by_reason_[reason];
    ++tally.count;
    if (tally.first_keys.size() < most_keys_in_entry)
      tally.first_keys.emplace_back(item.note.key);
    item.note.is_left_out = true;
    item.note.key_digest.clear();
    has_broken_batch_ |= !key;
    if (key && key->status == once_status::unfinished)
      ++unfinished_[key->run];
  }

  struct key_tally {
    std::uint64_t count = 0;
    json::array first_keys;
  };

  const active_step* step_;
  const each_step* each_;
  bool is_resumed_;
  std::set<run_id> earlier_tries_;
  std::vector<guarded_value> left_out_;
  std::map<std::string_view, key_tally> by_reason_;
  std::map<run_id, bool> ended_;
  std::map<run_id, std::size_t> unfinished_;
  bool has_broken_batch_ = false;
};

} // namespace

bool make_keys(const active_step& step, const each_step& each, item_list& items) {
  const auto scope_of = [&](std::uint32_t index) {
    return scope_of_item(step, items[index], index);
  };
  spend_work(work_for_key * items.size());
  if (!evaluate_for_each(step, each.key_scripts, items.size(), scope_of))
    return false;
  std::map<std::string, std::uint32_t> first_with;
  for (std::uint32_t index = 0; index < items.size(); ++index) {
    if (items[index].note.is_left_out)
      continue;
    auto key = render_key(scope_of(index), each.once_by.value());
    if (!key) {
      step_failed(step, error_cause::step_error,
                  fmt::format("`once_by` has no key for item {}: {}", index, key.error().message));
      return false;
    }
    auto& note = items[index].note;
    note = {keys::digest_of_key(key->text), std::move(key->shown)};
    if (const auto [first, is_new] = first_with.emplace(note.key_digest, index); !is_new) {
      step_failed(step, error_cause::step_error,
                  fmt::format("items {} and {} have the same `once_by` key, \"{}\"; remove one, or "
                              "make the key tell them apart",
                              first->second, index, note.key));
      return false;
    }
  }
  return true;
}

bool may_change_key(const active_step& step, const each_step& each, const listed_item& before,
                    const listed_item& after) {
  const auto old_data = scope_of_item(step, before, 0);
  const auto new_data = scope_of_item(step, after, 0);
  const auto differs = [&](const path& read) {
    const auto* old_value = old_data.read_for_script(read).value;
    const auto* new_value = new_data.read_for_script(read).value;
    return old_value != nullptr && new_value != nullptr ? *old_value != *new_value
                                                        : old_value != new_value;
  };
  for (const auto& use : each.key_scripts.uses)
    if (std::ranges::any_of(use.reads, differs))
      return true;
  const auto is_plain = [](const path& read) { return read.name_at(0) != script_root; };
  const auto plain = each.once_by.value().with_known_holes(old_data, is_plain);
  const auto old_key = plain.render(old_data);
  const auto new_key = plain.render(new_data);
  return !old_key || !new_key || *old_key != *new_key;
}

bool has_begun_pass(const active_step& step, std::uint32_t pass) {
  bool has_begun = false;
  for_each_carried_step(step.run, fmt::format("{}[{}].", step.address(), pass),
                        [&](const std::string& /*address*/, const step_record& inner) {
                          has_begun |= inner.passed || inner.may_have_written();
                        });
  return has_begun;
}

bool has_finished_pass(const active_step& step, const each_step& each, std::uint32_t pass) {
  const auto last =
      step.run.find_step(fmt::format("{}[{}].{}", step.address(), pass, each.body.steps.back().id));
  return last && last->passed;
}

void take_keys(const active_step& step, const each_step& each, item_list& items, bool is_resumed) {
  std::vector<std::string> rows;
  for (const auto& item : items)
    if (!item.note.key_digest.empty())
      rows.push_back(row_of_key(step, item.note));
  spend_work(work_for_key * rows.size());
  step.run.ctx.rows.prefetch(rows);
  key_taker taker{step, each, is_resumed};
  const std::size_t size = each.items_in_pass();
  for (std::uint32_t pass = 0; pass < each.passes_for(items.size()); ++pass)
    taker.take_for(
        std::span{items}.subspan(pass * size, std::min(size, items.size() - pass * size)), pass);
  taker.finish();
}

void end_keys(const active_step& step, const each_step& each, std::span<const item_note> notes,
              const cursor* worked, bool has_succeeded) {
  auto& ctx = step.run.ctx;
  spend_work(work_for_key * notes.size());
  for (const auto& note : notes) {
    if (note.key_digest.empty())
      continue;
    const bool has_written = note.has_written || (worked != nullptr && worked->may_have_written);
    // An item that went on past a failure, and wrote nothing, has not been done.
    if (has_succeeded && (has_written || !worked->has_passed_failure)) {
      put_key(step, note, once_status::finished, ctx.now + each.once_for, has_written);
      // This run's own retries can take the key back, but a new child of its caller could not.
      step.run.record.has_left_mark = true;
    } else if (has_written) {
      put_key(step, note, once_status::unfinished, ctx.now + each.once_for, true);
    } else {
      ctx.shared.erase(ctx.rows, row_of_key(step, note));
    }
  }
}

bool may_lack_keys(const active_step& step) {
  auto& run = step.run;
  return run.restores > 0 &&
         load<std::uint32_t>(run.ctx.rows, keys::once_restores(run.record.id.owner(),
                                                               step.spec.id)) != run.restores;
}

void note_keys_complete(const active_step& step) {
  auto& run = step.run;
  if (!run.record.dry_run)
    run.ctx.rows.put(keys::once_restores(run.record.id.owner(), step.spec.id), run.restores);
}

} // namespace reeve
