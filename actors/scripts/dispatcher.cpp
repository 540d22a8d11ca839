#include "actors/scripts/dispatcher.hpp"

#include "actors/entropy.hpp"

#include <poll.h>

namespace reeve::scripts {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t seed_bytes = 16;
constexpr std::size_t most_workers_in_lane = 64;
constexpr auto longest_idle_time = 30s;
constexpr auto time_between_sweeps = 1000ms;

std::size_t input_bytes_of_next_task(const pending_job& job) {
  std::size_t bytes = 0;
  for (const auto index : job.next_task().inputs)
    bytes += json_of(job.job.inputs.at(index), job.results).size();
  return bytes;
}

} // namespace

dispatcher::dispatcher(launcher& launches, const script_pool_options& options,
                       std::shared_ptr<result_share> share)
    : launches_(launches), share_(std::move(share)) {
  for (const auto place : all_lanes)
    state_of(place).size = size_of_lane(place, options);
}

dispatcher::~dispatcher() {
  links_.clear();
  while (!open_jobs_.empty())
    finish(*job_ptr{open_jobs_.begin()->second}, false);
}

void dispatcher::add(job_ptr job) {
  // Asking for random bytes costs the same for one seed as for many.
  if (random_bytes_.empty())
    random_bytes_ = random_bytes(256 * seed_bytes);
  job->seed = random_bytes_.substr(random_bytes_.size() - seed_bytes);
  random_bytes_.resize(random_bytes_.size() - seed_bytes);
  job->job.needed = std::min(job->job.needed, job->job.tasks.size());
  // A document may take a task's whole time, and nothing can interrupt its parser.
  if (job->job.is_large || job->job.is_for_document())
    job->place = job->job.is_large ? lane::large : lane::slow;
  open_jobs_.emplace(job->group, job);
  route(std::move(job));
}

void dispatcher::abort(const std::string& group) {
  for (auto found = open_jobs_.find(group); found != open_jobs_.end();
       found = open_jobs_.find(group))
    finish(*job_ptr{found->second}, false);
  // A quick turn is over in a moment, and has other groups' jobs too.
  std::erase_if(links_, [](const link_ptr& link) {
    return link->place != lane::quick && !link->jobs.empty() && !link->jobs.front().job->done;
  });
}

void dispatcher::route(job_ptr job) {
  if (!job->done)
    return;
  while (job->results.size() < job->job.needed && !job->is_complete() &&
         input_bytes_of_next_task(*job) > text_bytes_for(task_memory))
    fail_next_task(*job, describe_memory_limit());
  // A job that only works ahead gets one turn.
  if (job->is_complete() && (job->job.needed > 0 || job->turns > 0 || job->job.tasks.empty() ||
                             input_bytes_of_next_task(*job) > text_bytes_for(task_memory))) {
    finish(*job, true);
    return;
  }
  const auto is_bulky = [&](std::uint32_t index) {
    const auto& key = job->job.inputs[index].key;
    return !key.empty() && bulky_inputs_.contains({job->owner.workspace, key});
  };
  if (input_bytes_of_next_task(*job) > text_bytes_for(state_of(job->place).size.heap_bytes) ||
      (!bulky_inputs_.empty() && std::ranges::any_of(job->next_task().inputs, is_bulky)))
    job->place = lane::large;
  const auto owner = job->owner;
  auto& queue = state_of(job->place).queue;
  queue.push(owner, std::move(job));
}

bool dispatcher::has_slot(lane place, const work_owner& owner) const {
  const auto& size = lanes_.at(static_cast<std::size_t>(place)).size;
  std::size_t in_all = 0;
  std::size_t in_workspace = 0;
  std::size_t in_automation = 0;
  for (const auto& link : links_) {
    if (link->place != place || !link->is_busy())
      continue;
    ++in_all;
    in_workspace += link->owner.workspace == owner.workspace ? 1 : 0;
    in_automation += link->owner == owner ? 1 : 0;
  }
  return in_all < size.slots && in_workspace < size.slots_for_workspace &&
         in_automation < size.slots_for_automation;
}

std::vector<work_owner> dispatcher::owners_at_limit() const {
  std::vector<work_owner> owners;
  for (const auto& link : links_)
    if (link->place == lane::quick && link->is_busy() && !has_slot(lane::quick, link->owner))
      owners.push_back(link->owner);
  return owners;
}

void dispatcher::dispatch() {
  for (auto& job : std::exchange(waiting_for_room_, {})) {
    if (job->done && !share_->has_room_for(job->group))
      waiting_for_room_.push_back(std::move(job));
    else
      route(std::move(job));
  }
  for (const auto place : all_lanes) {
    const auto may_go = [&](const work_owner& owner) { return has_slot(place, owner); };
    while (auto next = state_of(place).queue.pop(may_go))
      if (next->second->done)
        start_turn(place, std::move(next->second));
  }
}

void dispatcher::start_turn(lane place, job_ptr first) {
  const auto found = worker_for(place, *first);
  if (!found) {
    count_death(std::move(first), found.error().message);
    return;
  }
  auto& link = **found;
  link.owner = first->owner;
  const bool goes_alone = place != lane::quick || first->is_suspect;
  const auto limits = limits_for(*first);
  link.add(std::move(first), limits);
  // A turn is one automation's, so nobody else's job is stuck behind a slow one in it.
  const auto may_join = [&](const work_owner& owner, const job_ptr& job) {
    return owner == link.owner &&
           (!job->done ||
            (!job->is_suspect && input_bytes_of_next_task(*job) < small_result_bytes));
  };
  while (!goes_alone && link.has_room_in_turn()) {
    auto next = state_of(place).queue.pop_where(may_join);
    if (!next)
      break;
    if (next->second->done)
      link.add(next->second, limits_for(*next->second));
  }
  link.start_turn();
  // If the worker has gone, `wait` finds that out.
  std::ignore = link.send_more();
}

result<worker_link*> dispatcher::worker_for(lane place, const pending_job& job) {
  const auto& size = state_of(place).size;
  const auto merit = [&](const worker_link& link) {
    return std::pair{std::ranges::count_if(job.next_task().inputs,
                                           [&](std::uint32_t index) {
                                             return link.keeps(job.job.inputs[index].key);
                                           }),
                     link.idle_since};
  };
  worker_link* best = nullptr;
  for (const auto& link : links_)
    if (link->place == place && !link->is_busy() && link->owner.workspace == job.owner.workspace &&
        link->is_for_documents == job.job.is_for_document() &&
        (best == nullptr || merit(*link) > merit(*best)))
      best = link.get();

  for (;;) {
    auto bytes = size.worker_bytes;
    std::size_t count = 1;
    auto oldest = links_.end();
    for (auto link = links_.begin(); link != links_.end(); ++link) {
      if ((*link)->place != place || link->get() == best)
        continue;
      bytes += (*link)->memory();
      ++count;
      if (!(*link)->is_busy() &&
          (oldest == links_.end() || (*link)->idle_since < (*oldest)->idle_since))
        oldest = link;
    }
    if (oldest == links_.end() || (bytes <= size.total_bytes && count <= most_workers_in_lane))
      break;
    links_.erase(oldest);
  }

  if (best != nullptr)
    return best;
  auto started = worker_link::start(launches_, place, size, job.job.is_for_document());
  if (!started)
    return started.error();
  return links_.emplace_back(std::move(*started)).get();
}

turn_limits dispatcher::limits_for(const pending_job& job) const {
  const bool has_room = share_->has_room_for(job.group);
  const auto small = small_result_bytes - std::min(job.result_bytes, small_result_bytes);
  return {.task_time = job.place == lane::quick ? 10ms : duration::max(),
          .turn_time = job.place == lane::quick ? 10ms : 50ms,
          .ahead_time = 20ms,
          .result_bytes = has_room ? limits::body_bytes : small,
          .turn_bytes = has_room ? 4 * small_result_bytes : small};
}

bool dispatcher::wait(int bell) {
  std::vector<pollfd> watched;
  watched.reserve(links_.size() + 1);
  for (const auto& link : links_)
    watched.push_back({link->channel(),
                       static_cast<short>(POLLIN | (link->has_more_to_send() ? POLLOUT : 0)), 0});
  watched.push_back({bell, POLLIN, 0});
  poll(watched.data(), watched.size(), links_.empty() ? -1 : time_between_sweeps / 1ms);

  for (std::size_t index = 0; index < links_.size(); ++index) {
    auto& link = *links_[index];
    const auto events = watched[index].revents;
    const auto take = [&](const frame_header& header, std::string payload) {
      return take_frame(link, header, std::move(payload));
    };
    // What a worker said before it went is read first.
    if ((events & ~POLLOUT) != 0 ? !link.receive(take) : events != 0 && !link.send_more()) {
      bury(link);
      links_[index].reset();
    }
  }
  std::erase(links_, nullptr);
  sweep_workers();
  return watched.back().revents != 0;
}

void dispatcher::sweep_workers() {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_sweep_)
    return;
  next_sweep_ = now + time_between_sweeps;
  for (auto& link : links_) {
    if (link->is_out_of_control())
      bury(*link);
    else if (link->is_busy() || now - link->idle_since < longest_idle_time)
      continue;
    link.reset();
  }
  std::erase(links_, nullptr);
}

} // namespace reeve::scripts
