#include "actors/documents/document_worker.hpp"

#include "actors/documents/conversion.hpp"
#include "actors/documents/pdf.hpp"
#include "actors/documents/xml.hpp"
#include "actors/memory.hpp"
#include "actors/processes/descriptor.hpp"
#include "actors/scripts/confinement.hpp"
#include "actors/scripts/frames.hpp"
#include "actors/scripts/job_part.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/base/work.hpp"
#include "runtime/documents/errors.hpp"

#include <sys/prctl.h>
#include <sys/time.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

namespace reeve::documents {
namespace {

using namespace scripts;

/// By `thread_cpu_time`. It is set only while nothing is being sent.
std::atomic<duration> document_deadline{duration::max()};

/// No parser can be stopped halfway, so the worker says why it goes, and goes.
[[noreturn]] void exit_as(frame_kind why) {
  const frame_header last{why};
  write_all(worker_channel, {reinterpret_cast<const char*>(&last), sizeof last});
  _exit(0);
}

void watch_limits() {
  std::set_new_handler([] { exit_as(frame_kind::starved); });
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) {
    if (thread_cpu_time() > document_deadline.load())
      exit_as(frame_kind::stuck);
  };
  action.sa_flags = SA_RESTART;
  const itimerval often{{0, 20'000}, {0, 20'000}};
  if (sigaction(SIGPROF, &action, nullptr) != 0 || setitimer(ITIMER_PROF, &often, nullptr) != 0)
    throw std::runtime_error{"it cannot set a timer: " + last_error()};
}

std::pair<script_result::ending, std::string> outcome_of(const script_job& job) {
  using enum script_result::ending;
  try {
    const auto& task = job.tasks.at(0);
    auto made = convert(*parse_json(task.code->source), job.inputs.at(task.inputs.at(0)).json);
    check_result_size(made.size());
    return {value, std::move(made)};
  } catch (const document_error& refusal) {
    return {error, refusal.what()};
  } catch (const resource_limit& limit) {
    return {over_limit, limit.what()};
  } catch (const std::bad_alloc&) {
    exit_as(frame_kind::starved);
  }
}

/// A turn is the next task of one job.
void serve_turn(const decoded_part& part, std::size_t memory) {
  const auto began = thread_cpu_time();
  document_deadline = began + part.job.tasks.at(0).cpu_limit;
  const auto [ended, payload] = outcome_of(part.job);
  document_deadline = duration::max();
  const auto has_value = ended == script_result::ending::value;
  const auto turn = has_value && payload.size() > text_bytes_for(memory) ? turn_ending::needs_memory
                    : has_value && payload.size() > part.limits.result_bytes
                        ? turn_ending::needs_room
                        : turn_ending::finished;
  std::string out;
  if (turn == turn_ending::finished) {
    append_header(out, {frame_kind::result, static_cast<std::uint16_t>(ended), 0, payload.size()});
    write_all(worker_channel, std::exchange(out, {}));
    write_all(worker_channel, payload);
  }
  append_frame(out, {frame_kind::job_end, static_cast<std::uint16_t>(turn)});
  append_frame(out, {frame_kind::turn_end});
  write_all(worker_channel, out);
}

} // namespace

void run_document_worker(std::size_t memory) {
  prctl(PR_SET_NAME, "reeve-document");
  // Whatever needs a file comes before the confinement, and that includes OpenSSL's set-up.
  load_xml_library();
  if (memory >= task_memory)
    load_pdf_library();
  sha256("");
  watch_limits();
  lower_standing(true);
  if (const auto failure = confine_process(document_memory_for(memory)))
    throw std::runtime_error{failure->message};

  std::map<std::uint32_t, sent_text> texts;
  std::string job;
  const auto take = [&](const frame_header& header, std::string payload) {
    if (header.kind == frame_kind::text) {
      texts[header.number] = {std::move(payload)};
    } else if (header.kind == frame_kind::job) {
      job = std::move(payload);
    } else if (header.kind == frame_kind::start) {
      serve_turn(decode_part(job, texts), memory);
      texts.clear();
      // An idle worker counts for little memory.
      release_free_memory();
    }
    return true;
  };
  frame_reader frames{SIZE_MAX};
  std::string buffer(small_result_bytes, '\0');
  for (ssize_t count = 0; (count = read(worker_channel, buffer.data(), buffer.size())) > 0;)
    if (!frames.feed({buffer.data(), static_cast<std::size_t>(count)}, take))
      break;
  _exit(0);
}

} // namespace reeve::documents
