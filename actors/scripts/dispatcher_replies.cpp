#include "actors/scripts/dispatcher.hpp"
#include "runtime/base/text.hpp"

#include <fmt/core.h>

namespace reeve::scripts {
namespace {

constexpr std::size_t most_deaths = 3;
/// A job that needs more is long-running work, even if each of its tasks is quick.
constexpr std::size_t most_quick_turns = 32;
constexpr std::size_t most_bulky_inputs = 64;

std::string safe_message(std::string_view sent) {
  return shorten(to_valid_utf8(sent.substr(0, 4 * message_characters)), message_characters);
}

std::string_view subject_of(const pending_job& job) {
  return job.job.is_for_document() ? "the document" : "the script";
}

/// The results, with the claim that they make.
struct held_results {
  std::shared_ptr<result_share::claim> claim;
  std::vector<script_result> results;
};

} // namespace

/// A script that has escaped the engine could send anything, so every frame is checked.
bool dispatcher::take_frame(worker_link& link, const frame_header& header, std::string payload) {
  if (header.kind == frame_kind::refusal)
    link.refusal = safe_message(payload);
  if (!link.is_busy() || link.has_more_to_send())
    return false;
  if (header.kind == frame_kind::turn_end) {
    // A worker always ends the first job of its turn.
    if (!link.has_ended_job)
      return false;
    hand_back(link);
    link.end_turn(std::size_t{header.number} * 1024);
    return true;
  }
  if (link.jobs.empty())
    return false;
  if (header.kind == frame_kind::log) {
    link.logs.push_back(to_valid_utf8(std::string_view{payload}.substr(0, log_line_bytes)));
    return link.logs.size() <= log_lines + 1;
  }
  if (header.kind == frame_kind::result)
    return take_result(link, header, std::move(payload));
  if (header.kind == frame_kind::stuck || header.kind == frame_kind::starved) {
    auto job = std::move(link.jobs.front().job);
    link.jobs.pop_front();
    if (header.kind == frame_kind::stuck)
      end_stuck_part(std::move(job));
    else
      end_starved_part(std::move(job));
    hand_back(link);
    return false;
  }
  const auto ended = static_cast<turn_ending>(header.detail);
  if (header.kind != frame_kind::job_end ||
      header.detail > static_cast<std::uint16_t>(turn_ending::needs_room) ||
      !link.jobs.front().may_end_with(ended, link.place))
    return false;
  auto job = std::move(link.jobs.front().job);
  link.jobs.pop_front();
  link.has_ended_job = true;
  end_part(std::move(job), ended);
  return true;
}

bool dispatcher::take_result(worker_link& link, const frame_header& header, std::string payload) {
  auto& sent = link.jobs.front();
  if (sent.results == sent.tasks ||
      header.detail > static_cast<std::uint16_t>(script_result::ending::over_limit))
    return false;
  ++sent.results;
  script_result result{.ended = static_cast<script_result::ending>(header.detail),
                       .line = header.number,
                       .logs = std::exchange(link.logs, {})};
  if (result.ended == script_result::ending::value)
    result.json = std::move(payload);
  else
    result.message = safe_message(payload);
  auto& job = *sent.job;
  if (!job.done)
    return true;
  if (job.result_bytes + bytes_of(result) <= job_result_bytes) {
    keep_result(job, std::move(result));
    return true;
  }
  if (!job.is_complete())
    fail_next_task(job, fmt::format("the results of the step's scripts are larger together than "
                                    "the limit of {} MB",
                                    job_result_bytes / limits::megabyte));
  finish(job, true);
  return true;
}

void dispatcher::end_part(job_ptr job, turn_ending ended) {
  if (!job->done)
    return;
  ++job->turns;
  if (job->is_complete()) {
    finish(*job, true);
    return;
  }
  if (ended == turn_ending::needs_room) {
    waiting_for_room_.push_back(std::move(job));
    return;
  }
  if (ended == turn_ending::needs_memory) {
    if (bulky_inputs_.size() >= most_bulky_inputs)
      bulky_inputs_.clear();
    // Parsed, such an input takes much of the heap.
    for (const auto index : job->next_task().inputs)
      if (const auto& input = job->job.inputs[index];
          !input.key.empty() && input.json.size() > state_of(job->place).size.heap_bytes / 16)
        bulky_inputs_.emplace(job->owner.workspace, input.key);
    job->place = lane::large;
  } else if (ended == turn_ending::needs_time || job->turns > most_quick_turns) {
    job->place = std::max(job->place, lane::slow);
  }
  route(std::move(job));
}

void dispatcher::end_stuck_part(job_ptr job) {
  if (job->done && !job->is_complete() && job->place != lane::quick)
    fail_next_task(*job, describe_time_limit(job->next_task().cpu_limit, subject_of(*job)));
  end_part(std::move(job), turn_ending::needs_time);
}

void dispatcher::end_starved_part(job_ptr job) {
  if (job->done && !job->is_complete() && job->place == lane::large)
    fail_next_task(*job, fmt::format("it needs more than the limit of {} MB of memory",
                                     document_memory_for(task_memory) / limits::megabyte));
  end_part(std::move(job), turn_ending::needs_memory);
}

void dispatcher::hand_back(worker_link& link) {
  for (auto& sent : std::exchange(link.jobs, {}))
    route(std::move(sent.job));
}

void dispatcher::bury(worker_link& link) {
  for (auto& sent : std::exchange(link.jobs, {}))
    count_death(std::move(sent.job), link.refusal);
}

void dispatcher::count_death(job_ptr job, const std::string& cause) {
  if (!job->done)
    return;
  job->is_suspect = true;
  ++job->turns;
  // Some parsers abort when they run out of memory.
  if (job->job.is_for_document())
    job->place = lane::large;
  if (!job->is_complete() && ++job->deaths >= most_deaths)
    fail_next_task(*job,
                   cause.empty()
                       ? fmt::format("{0}'s worker process died {1} times; {0} crashes it, or "
                                     "the machine is short of memory",
                                     subject_of(*job), most_deaths)
                       : fmt::format("no worker process can run {}: {}", subject_of(*job), cause));
  route(std::move(job));
}

void dispatcher::keep_result(pending_job& job, script_result result) {
  job.result_bytes += bytes_of(result);
  job.results.push_back(std::move(result));
  job.deaths = 0;
  if (job.result_bytes <= small_result_bytes)
    return;
  if (!job.claim)
    job.claim = std::make_shared<result_share::claim>(share_, job.group);
  job.claim->grow_to(job.result_bytes);
}

void dispatcher::fail_next_task(pending_job& job, std::string message) {
  keep_result(job, {.ended = script_result::ending::over_limit, .message = std::move(message)});
}

void dispatcher::finish(pending_job& job, bool has_results) {
  const auto [first, end] = open_jobs_.equal_range(job.group);
  open_jobs_.erase(
      std::find_if(first, end, [&](const auto& open) { return open.second.get() == &job; }));
  const auto done = std::exchange(job.done, nullptr);
  if (!has_results) {
    // Its inputs and results stay for now, since a worker may be halfway through getting them.
    job.claim.reset();
    done(nullptr);
    return;
  }
  auto held = std::make_shared<held_results>(
      held_results{std::move(job.claim), std::exchange(job.results, {})});
  const auto* results = &held->results;
  done({std::move(held), results});
}

} // namespace reeve::scripts
