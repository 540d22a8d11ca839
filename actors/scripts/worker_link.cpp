#include "actors/scripts/worker_link.hpp"

#include "actors/scripts/worker.hpp"

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <ctime>
#include <set>

namespace reeve::scripts {
namespace {

constexpr std::size_t most_tasks_in_part = 1024;
constexpr std::size_t most_jobs_in_turn = 32;
constexpr std::size_t most_kept_texts = 256;
/// Its libraries' data, the zone files and the engine's base.
constexpr std::size_t bytes_of_empty_worker = 6 * limits::megabyte;

} // namespace

bool worker_link::sent_job::may_end_with(turn_ending ended, lane place) const {
  if (ended == turn_ending::needs_time)
    return place == lane::quick;
  if (ended == turn_ending::needs_memory)
    return place != lane::large;
  if (ended == turn_ending::needs_room)
    return is_short_of_room;
  return results > 0 || !job->done || job->is_complete();
}

result<std::unique_ptr<worker_link>>
worker_link::start(launcher& launches, lane place, const lane_size& size, bool is_for_documents) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return fault{last_error()};
  descriptor ours{ends[0]};
  const descriptor theirs{ends[1]};
  auto process = launches.launch(
      {.command = is_for_documents ? document_worker_command(size.heap_bytes)
                                   : script_worker_command(size.heap_bytes, place != lane::quick),
       .descriptors = {theirs.get()}},
      {});
  if (!process)
    return process.error();
  return std::make_unique<worker_link>(std::move(*process), std::move(ours), place, size,
                                       is_for_documents);
}

worker_link::worker_link(std::unique_ptr<process_tree> process, descriptor channel, lane place,
                         const lane_size& size, bool is_for_documents)
    : place(place), is_for_documents(is_for_documents), process_(std::move(process)),
      channel_(std::move(channel)), size_(size),
      reader_(std::min(limits::body_bytes, text_bytes_for(size.heap_bytes))) {}

std::size_t worker_link::count_fitting_tasks(const pending_job& job) const {
  const auto first = job.results.size();
  const auto most = job.is_suspect ? 1 : std::min(job.job.tasks.size() - first, most_tasks_in_part);
  std::set<std::uint32_t> large;
  std::size_t held = 0;
  std::size_t unsent = 0;
  for (std::size_t count = 0; count < most; ++count) {
    const auto& task = job.job.tasks[first + count];
    std::size_t more = count > 0 && task.code == job.job.tasks[first + count - 1].code
                           ? 0
                           : task.code->source.size();
    for (const auto index : task.inputs) {
      const auto& input = job.job.inputs.at(index);
      const auto bytes = json_of(input, job.results).size();
      if (bytes >= least_kept_bytes && large.insert(index).second) {
        held += bytes;
        more += keeps(input.key) ? 0 : bytes;
      }
    }
    // The turn may end before a later task, so little is sent for those alone.
    unsent += count > 0 ? more : 0;
    if (count > 0 && (unsent > small_result_bytes || held > text_bytes_for(size_.heap_bytes)))
      return count;
  }
  return most;
}

void worker_link::add(job_ptr job, const turn_limits& limits) {
  const auto tasks = count_fitting_tasks(*job);
  const auto encoded =
      encode_part({&job->job, &job->results, tasks, job->seed, limits},
                  [&](const script_input& input) { return send_text(input, job); });
  append_frame(frames_out(), {frame_kind::job}, encoded);
  turn_bytes_ += encoded.size();
  for (std::size_t count = 0; count < tasks; ++count)
    longest_task_ = std::max(longest_task_, job->job.tasks[job->results.size() + count].cpu_limit);
  jobs.push_back({std::move(job), tasks, limits.result_bytes < limits::body_bytes});
}

bool worker_link::has_room_in_turn() const {
  return jobs.size() < most_jobs_in_turn && turn_bytes_ < small_result_bytes / 2;
}

std::uint32_t worker_link::send_text(const script_input& input, const job_ptr& job) {
  const auto json = json_of(input, job->results);
  const bool is_kept = !input.key.empty();
  if (const auto kept = kept_.find(input.key); kept != kept_.end()) {
    kept->second.last_turn = turn_;
    return kept->second.number;
  }
  forget_old_texts(json.size());
  ++last_text_;
  if (is_kept) {
    kept_.emplace(input.key, kept_text{last_text_, json.size(), turn_});
    kept_bytes_ += json.size();
  }
  turn_bytes_ += json.size();
  append_header(frames_out(), {frame_kind::text, is_kept, last_text_, json.size()});
  outgoing_.back().payload = json;
  outgoing_.back().owner = job;
  return last_text_;
}

void worker_link::forget_old_texts(std::size_t room_needed) {
  while (!kept_.empty() && (kept_bytes_ + room_needed > text_bytes_for(size_.heap_bytes) ||
                            kept_.size() >= most_kept_texts)) {
    const auto oldest =
        std::ranges::min_element(kept_, {}, [](const auto& kept) { return kept.second.last_turn; });
    if (oldest->second.last_turn == turn_)
      return;
    append_frame(frames_out(), {.kind = frame_kind::forget, .number = oldest->second.number});
    kept_bytes_ -= oldest->second.bytes;
    kept_.erase(oldest);
  }
}

std::string& worker_link::frames_out() {
  if (outgoing_.empty() || !outgoing_.back().payload.empty())
    outgoing_.emplace_back();
  return outgoing_.back().frames;
}

void worker_link::start_turn() {
  append_frame(frames_out(), {frame_kind::start});
  is_busy_ = true;
  has_ended_job = false;
}

void worker_link::end_turn(std::size_t heap_footprint) {
  heap_footprint_ = heap_footprint;
  ++turn_;
  turn_bytes_ = 0;
  longest_task_ = {};
  progress_.reset();
  is_busy_ = false;
  idle_since = std::chrono::steady_clock::now();
}

bool worker_link::send_more() {
  // After a few pieces the other workers get the thread.
  for (int round = 0; round < 8 && !outgoing_.empty(); ++round) {
    const auto& first = outgoing_.front();
    const auto rest = sent_of_first_ < first.frames.size()
                          ? std::string_view{first.frames}.substr(sent_of_first_)
                          : first.payload.substr(sent_of_first_ - first.frames.size());
    const auto count = send(channel_.get(), rest.data(), rest.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count < 0)
      return errno == EAGAIN || errno == EINTR;
    sent_of_first_ += static_cast<std::size_t>(count);
    if (sent_of_first_ == first.frames.size() + first.payload.size()) {
      outgoing_.pop_front();
      sent_of_first_ = 0;
    }
  }
  return true;
}

bool worker_link::receive(const frame_reader::handler& take) {
  std::array<char, 65536> buffer;
  const auto count = recv(channel_.get(), buffer.data(), buffer.size(), MSG_DONTWAIT);
  if (count < 0)
    return errno == EAGAIN || errno == EINTR;
  return count > 0 && reader_.feed({buffer.data(), static_cast<std::size_t>(count)}, take);
}

std::size_t worker_link::memory() const {
  return is_busy_
             ? size_.worker_bytes
             : std::min(size_.worker_bytes, bytes_of_empty_worker + heap_footprint_ + kept_bytes_);
}

bool worker_link::is_out_of_control() {
  constexpr std::chrono::seconds for_reading_inputs{20};
  constexpr std::size_t most_checks_at_standstill = 30;
  clockid_t clock{};
  timespec time{};
  if (!is_busy_ || clock_getcpuclockid(process_->pid(), &clock) != 0 ||
      clock_gettime(clock, &time) != 0)
    return false;
  const duration used = std::chrono::seconds{time.tv_sec} + duration{time.tv_nsec / 1000};
  if (!progress_)
    progress_ = {used, used};
  progress_->checks_at_standstill =
      std::exchange(progress_->last, used) == used ? progress_->checks_at_standstill + 1 : 0;
  return used - progress_->first - for_reading_inputs > longest_task_ ||
         progress_->checks_at_standstill > most_checks_at_standstill;
}

} // namespace reeve::scripts
