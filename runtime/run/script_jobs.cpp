#include "runtime/run/script_jobs.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/model/step_kind.hpp"
#include "runtime/run/active_step.hpp"
#include "runtime/run/step_places.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace reeve {
namespace {

constexpr std::size_t most_tasks_ahead = 256;
constexpr std::size_t most_bytes_ahead = limits::least_blob_bytes;
/// From this size on, an input that many items share is kept as text here, and in the workers.
constexpr std::size_t least_kept_input = std::size_t{4} * 1024;

/// What the addresses in the cursor's item or round begin with. Empty outside any loop.
std::string prefix_of_loop(run_state& run, const std::vector<item_place>& nest) {
  for (auto depth = nest.size(); depth > 0; --depth)
    if (run.outer_step(nest, depth - 1).kind->traits().nests != nesting::branches)
      return run.address_within(nest, depth, {});
  return {};
}

/// A name for what the path reads, if that is the same in every item or round around `data`.
std::string name_if_shared(const path& read, const run_scope& data) {
  const auto root = read.name_at(0);
  if (root == "item" || root == "index")
    return {};
  if (root != "steps")
    return read.to_string();
  const auto address = locate_step(data.run(), data.nest(), read.name_at(1)).address;
  const auto loop = prefix_of_loop(data.run(), data.nest());
  if (address.empty() || (!loop.empty() && address.starts_with(loop)))
    return {};
  return fmt::format("{} {}", address, read.to_string());
}

bool is_plain_code(const step& spec) {
  return spec.kind->traits().is_script && !spec.approval;
}

bool place_begins(const std::vector<std::string>& start, const std::vector<std::string>& whole) {
  return start.size() <= whole.size() && std::equal(start.begin(), start.end(), whole.begin());
}

} // namespace

duration cpu_limit_of(const step& spec) {
  const duration usual = limits::usual_script;
  const auto given = spec.timeout.value_or(usual);
  return std::min<duration>(spec.kind->traits().is_script ? given : std::max(given, usual),
                            limits::longest_script);
}

std::uint32_t job_planner::add_value(std::vector<std::string> place, const json::value& value,
                                     const std::string& name) {
  auto& cache = run_->ctx.node.values();
  // After a lost commit a step may be taken again, with another output.
  auto key = name.empty() ? ""
                          : sha256(fmt::format("script input {} {} {}", to_bytes(run_->record.id),
                                               run_->ctx.lease.epoch, name));
  auto kept = key.empty() ? nullptr : cache.find(key);
  script_input input{.place = std::move(place)};
  if (!kept) {
    const auto text = std::make_shared<const std::string>(to_json(value));
    if (!key.empty() && text->size() >= least_kept_input)
      kept = cache.get(key, [&text] { return json::value(*text); });
    input.json = *text;
    input.owner = text;
  }
  if (kept) {
    input.json = kept->get_string();
    input.owner = kept;
    input.key = std::move(key);
  }
  bytes_ += input.json.size();
  job.inputs.push_back(std::move(input));
  return static_cast<std::uint32_t>(job.inputs.size() - 1);
}

std::optional<job_planner::planned_input> job_planner::input_for(const path& read,
                                                                 const run_scope& data) {
  const auto name = name_if_shared(read, data);
  if (const auto found = shared_.find(name); found != shared_.end())
    return found->second;
  const auto found = data.read_for_script(read);
  std::optional<planned_input> input;
  if (found.value != nullptr) {
    // A variable may be changed while the run goes on.
    const bool is_kept = !name.empty() && read.name_at(0) != "vars" && read.name_at(0) != "run" &&
                         !prefix_of_loop(*run_, data.nest()).empty();
    input = {.place = found.place,
             .index = add_value(found.place, *found.value, is_kept ? name : ""),
             .is_hidden_whole =
                 found.masked != nullptr && *found.masked == json::value(hidden_credential),
             .is_in_answer = found.is_in_answer};
    if (found.masked != nullptr)
      input->masked_index = add_value(found.place, *found.masked, is_kept ? name + " masked" : "");
  } else if (!found.place.empty()) {
    input = {.place = found.place,
             .index = static_cast<std::uint32_t>(job.inputs.size()),
             .is_value = false};
    job.inputs.push_back({.place = found.place});
  }
  if (!name.empty())
    shared_.emplace(name, input);
  return input;
}

std::vector<job_planner::planned_input> job_planner::inputs_of(const script_use& use,
                                                               const run_scope& data,
                                                               const outputs_to_come& assumed) {
  std::vector<planned_input> all;
  for (const auto& read : use.reads) {
    const auto earlier =
        std::ranges::find(assumed, read.name_at(1), &outputs_to_come::value_type::first);
    if (read.name_at(0) == "steps" && earlier != assumed.end()) {
      all.push_back(
          {{"steps", earlier->first, "output"}, static_cast<std::uint32_t>(job.inputs.size())});
      job.inputs.push_back({.place = all.back().place, .result_of = earlier->second});
    } else if (auto input = input_for(read, data)) {
      all.push_back(*std::move(input));
    }
  }
  std::ranges::stable_sort(all, {}, [](const planned_input& one) {
    return std::pair{one.place.size(), !one.is_value};
  });
  std::vector<planned_input> inputs;
  for (auto& input : all) {
    const auto around = std::ranges::find_if(inputs, [&](const planned_input& other) {
      return other.is_value && place_begins(other.place, input.place);
    });
    if (around == inputs.end())
      inputs.push_back(std::move(input));
    else if (input.is_in_answer != around->is_in_answer)
      throw unusable_value{fmt::format("the script reads the answer of step {} both as text and as "
                                       "JSON; give that step an `output_schema`",
                                       input.place.at(1))};
  }
  return inputs;
}

void job_planner::add(const script_group& group, const run_scope& data, duration cpu_limit,
                      const outputs_to_come& assumed) {
  planned_group planned{.key = data.key_of(group), .assumes = assumed};
  for (const auto& use : group.uses) {
    const auto inputs = inputs_of(use, data, assumed);
    if (is_for_other_item_ &&
        std::ranges::any_of(use.reads, [](const path& read) { return read.name_at(0) == "vars"; }))
      planned.variables_as_of = run_->workspace.resources_tag;
    const auto number = static_cast<std::uint32_t>(job.tasks.size());
    const bool reads_hidden = std::ranges::any_of(
        inputs, [](const auto& input) { return input.masked_index.has_value(); });
    // If it fails, only the message from the masks may be shown, so that task must run too.
    script_task task{
        .code = use.code, .draw = number, .cpu_limit = cpu_limit, .may_fail = reads_hidden};
    for (const auto& input : inputs)
      task.inputs.push_back(input.index);
    job.tasks.push_back(task);
    planned.scripts.push_back({number, reads_hidden ? std::optional{number + 1} : std::nullopt,
                               std::ranges::any_of(inputs, &planned_input::is_hidden_whole)});
    if (!reads_hidden)
      continue;
    std::ranges::transform(inputs, task.inputs.begin(), [](const auto& input) {
      return input.masked_index.value_or(input.index);
    });
    job.tasks.push_back(std::move(task));
  }
  plan.groups.push_back(std::move(planned));
}

void job_planner::add_needed(const script_group& group, const run_scope& data, duration cpu_limit) {
  add(group, data, cpu_limit, {});
  job.needed = job.tasks.size();
  plan.needed = plan.groups.size();
}

bool job_planner::can_be_read_ahead(const path& read, const run_scope& data,
                                    const outputs_to_come& assumed) const {
  if (read.name_at(0) != "steps")
    return true;
  if (std::ranges::count(assumed, read.name_at(1), &outputs_to_come::value_type::first) > 0)
    return read.name_at(2) == "output";
  return !is_for_other_item_ || !name_if_shared(read, data).empty();
}

bool job_planner::add_if_known(const script_group& group, const run_scope& data, duration cpu_limit,
                               const outputs_to_come& assumed) {
  const auto is_known = [&](const script_use& use) {
    // Another item may begin much later.
    return !(is_for_other_item_ && use.may_read_clock) &&
           std::ranges::all_of(
               use.reads, [&](const path& read) { return can_be_read_ahead(read, data, assumed); });
  };
  if (!std::ranges::all_of(group.uses, is_known))
    return false;
  const auto tasks = job.tasks.size();
  try {
    add(group, data, cpu_limit, assumed);
    return true;
  } catch (const withheld_output&) { // NOLINT(bugprone-empty-catch)
    // The step finds that out for itself, when its turn comes.
  } catch (const unusable_value&) { // NOLINT(bugprone-empty-catch)
  }
  job.tasks.resize(tasks);
  return false;
}

void job_planner::add_following_code(const cursor& at, const run_scope& data) {
  const auto& list = run_->steps_within(at.nest, at.nest.size());
  outputs_to_come assumed;
  for (auto position = at.position; position + 1 < list.size(); ++position) {
    const auto& next = list[position + 1];
    const auto last = plan.groups.back().scripts.back();
    if (!is_plain_code(list[position]) || !is_plain_code(next) || next.condition ||
        last.masked_task)
      return;
    assumed.emplace_back(list[position].id, last.task);
    if (!add_if_known(next.scripts, data, cpu_limit_of(next), assumed))
      return;
  }
}

bool job_planner::work_ahead(const script_group& group, const cursor& at, duration cpu_limit) {
  auto& run = *run_;
  const bool is_own = &group == &run.step_at(at).scripts;
  if (is_own)
    add_following_code(at, {run, at.nest});
  const auto depth = depth_of_item(run, at.nest);
  const auto works_ahead = [&](const cursor& other) {
    return other.step.phase == step_phase::evaluating && other.step.script_job &&
           other.step.script_job->works_ahead;
  };
  if (!depth || prefix_of_loop(run, at.nest) != run.address_within(at.nest, *depth + 1, {}) ||
      run.find_cursor(works_ahead) != nullptr)
    return false;
  const auto outer = std::span{at.nest}.first(*depth);
  const auto& loop =
      run.find_cursor([outer](const cursor& one) { return std::ranges::equal(one.nest, outer); })
          ->step.loop.value();
  const auto groups = plan.groups.size();
  const auto bytes = bytes_;
  is_for_other_item_ = true;
  auto nest = at.nest;
  for (auto index = loop.started;
       index < loop.total && job.tasks.size() < most_tasks_ahead &&
       index - loop.started < most_tasks_ahead && bytes_ - bytes < most_bytes_ahead;
       ++index) {
    nest[*depth].index = index;
    const run_scope data{run, nest};
    if (run.memo.evaluated.contains(data.key_of(group)))
      continue;
    if (!add_if_known(group, data, cpu_limit, {}))
      break;
    if (is_own)
      add_following_code(at, data);
  }
  return plan.groups.size() > groups;
}

} // namespace reeve
