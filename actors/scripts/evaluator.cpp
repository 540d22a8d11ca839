#include "actors/scripts/evaluator.hpp"

#include "actors/scripts/interpreter.hpp"

#include <fmt/core.h>

namespace reeve::scripts {
namespace {

/// For all the tasks of a job that work ahead. It ends them where no limit on time does.
constexpr std::int64_t ticks_for_working_ahead = 500;

/// False if an input is the result of a task that gave none.
bool gather_inputs(task_order& order, const script_job& job, const script_task& task,
                   const std::vector<std::string>& earlier) {
  order.inputs.clear();
  for (const auto index : task.inputs) {
    const auto& input = job.inputs.at(index);
    if (!input.result_of)
      order.inputs.push_back({&input.place, input.json,
                              input.json.size() >= least_kept_bytes ? std::string_view{input.key}
                                                                    : std::string_view{}});
    else if (*input.result_of < earlier.size() && !earlier[*input.result_of].empty())
      order.inputs.push_back({&input.place, earlier[*input.result_of], {}});
    else if (!job.only_compiles)
      return false;
  }
  return true;
}

std::string describe_shortage(shortage lacked, const script_task& task) {
  if (lacked == shortage::time)
    return describe_time_limit(task.cpu_limit);
  if (lacked == shortage::memory)
    return describe_memory_limit();
  return fmt::format("the result is larger than the limit of {} MB",
                     limits::body_bytes / limits::megabyte);
}

} // namespace

std::size_t bytes_of(const script_result& result) {
  auto bytes = result.json.size() + result.message.size();
  for (const auto& line : result.logs)
    bytes += sizeof(std::string) + line.size();
  return bytes;
}

evaluator::evaluator(std::size_t memory, bool tracks_writes)
    : memory_(memory), interpreter_(std::make_unique<interpreter>(memory, tracks_writes)) {}

evaluator::~evaluator() = default;

script_results evaluator::evaluate(const script_job& job, std::string_view seed) {
  auto results = std::make_shared<std::vector<script_result>>();
  take_turn(job, seed, {}, [&](const script_result& result) { results->push_back(result); });
  return results;
}

turn_ending evaluator::take_turn(const script_job& job, std::string_view seed,
                                 const turn_limits& limits,
                                 const std::function<void(const script_result&)>& give) {
  const auto own_result_bytes = std::min(limits::body_bytes, text_bytes_for(memory_));
  const auto began = thread_cpu_time();
  duration ahead_began{};
  auto ticks_left = ticks_for_working_ahead;
  std::size_t bytes = 0;
  std::vector<std::string> earlier;
  task_order order{.now = job.now, .seed = seed, .only_compiles = job.only_compiles};
  for (const auto& task : job.tasks) {
    const bool is_needed = earlier.size() < job.needed;
    const auto spent = earlier.empty() ? duration{} : thread_cpu_time() - began;
    order.code = task.code.get();
    order.draw = task.draw;
    if (is_needed) {
      if (spent > limits.turn_time || bytes > limits.turn_bytes)
        return turn_ending::used_up;
      order.cpu_time = std::min(task.cpu_limit, limits.task_time);
      order.result_bytes = std::min(own_result_bytes, limits.result_bytes);
    } else {
      if (earlier.size() == job.needed)
        ahead_began = spent;
      if (spent - ahead_began >= limits.ahead_time || bytes >= small_result_bytes)
        break;
      order.cpu_time = std::min(task.cpu_limit, limits.ahead_time - (spent - ahead_began));
      order.result_bytes = small_result_bytes - bytes;
      order.ticks_left = &ticks_left;
    }

    auto [result, lacked] =
        gather_inputs(order, job, task, earlier)
            ? interpreter_->run(order)
            : task_outcome{{.ended = script_result::ending::error,
                            .message = "it needs the result of a script that failed"}};
    const bool has_failed =
        lacked != shortage::none || result.ended != script_result::ending::value;
    if (has_failed && !is_needed)
      break;
    if (lacked == shortage::time && order.cpu_time < task.cpu_limit)
      return turn_ending::needs_time;
    if (lacked == shortage::memory && memory_ < task_memory)
      return turn_ending::needs_memory;
    if (lacked == shortage::result_size && order.result_bytes < limits::body_bytes)
      return order.result_bytes < own_result_bytes ? turn_ending::needs_room
                                                   : turn_ending::needs_memory;
    if (lacked != shortage::none) {
      result.ended = script_result::ending::over_limit;
      result.message = describe_shortage(lacked, task);
    }
    bytes += bytes_of(result);
    give(result);
    if (has_failed && !task.may_fail)
      break;
    earlier.push_back(std::move(result.json));
  }
  return turn_ending::finished;
}

duration evaluator::deadline() const {
  return interpreter_->deadline();
}

std::size_t evaluator::footprint() const {
  return interpreter_->footprint();
}

} // namespace reeve::scripts
