#include "actors/scripts/worker.hpp"

#include "actors/documents/document_worker.hpp"
#include "actors/processes/descriptor.hpp"
#include "actors/scripts/confinement.hpp"
#include "actors/scripts/frames.hpp"
#include "actors/scripts/icu.hpp"
#include "actors/scripts/job_part.hpp"
#include "actors/scripts/zone_files.hpp"
#include "runtime/base/digest.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <csignal>

namespace reeve {
namespace scripts {
namespace {

constexpr std::string_view worker_argument = "--script-worker";

class worker {
public:
  explicit worker(std::size_t memory) : evaluator_(memory, true) {}

  /// Some of the engine's own loops never ask whether time is up. The timer counts CPU time, so it
  /// wakes no idle worker.
  void start_watchdog() {
    watched_ = this;
    struct sigaction action {};
    action.sa_handler = [](int /*signal*/) { watched_->exit_if_stuck(); };
    action.sa_flags = SA_RESTART;
    const itimerval often{{0, 10'000}, {0, 10'000}};
    if (sigaction(SIGPROF, &action, nullptr) != 0 || setitimer(ITIMER_PROF, &often, nullptr) != 0)
      throw std::runtime_error{"it cannot set a timer: " + last_error()};
  }

  /// Until the server closes the channel.
  void serve() {
    frame_reader frames{SIZE_MAX};
    std::string buffer(small_result_bytes, '\0');
    const frame_reader::handler take = std::bind_front(&worker::take_frame, this);
    for (ssize_t count = 0; (count = read(worker_channel, buffer.data(), buffer.size())) > 0;)
      if (!frames.feed({buffer.data(), static_cast<std::size_t>(count)}, take))
        return;
  }

private:
  /// A deadline is set only while a script runs, and `out_` does not change then.
  void exit_if_stuck() const {
    constexpr std::chrono::milliseconds grace{40};
    if (thread_cpu_time() - grace < evaluator_.deadline())
      return;
    const frame_header stuck{frame_kind::stuck};
    write_all(worker_channel, out_);
    write_all(worker_channel, {reinterpret_cast<const char*>(&stuck), sizeof stuck});
    _exit(0);
  }

  bool take_frame(const frame_header& header, std::string payload) {
    if (header.kind == frame_kind::text)
      texts_[header.number] = {std::move(payload), header.detail != 0};
    else if (header.kind == frame_kind::forget)
      texts_.erase(header.number);
    else if (header.kind == frame_kind::job)
      jobs_.push_back(std::move(payload));
    else
      run_turn();
    return true;
  }

  void send_result(const script_result& result) {
    for (const auto& line : result.logs)
      append_frame(out_, {frame_kind::log}, line);
    const auto& payload =
        result.ended == script_result::ending::value ? result.json : result.message;
    append_header(out_, {frame_kind::result, static_cast<std::uint16_t>(result.ended), result.line,
                         payload.size()});
    turn_bytes_ += bytes_of(result);
    if (payload.size() < small_result_bytes) {
      out_ += payload;
      return;
    }
    write_all(worker_channel, std::exchange(out_, {}));
    write_all(worker_channel, payload);
  }

  void run_turn() {
    const auto began = std::chrono::steady_clock::now();
    turn_bytes_ = 0;
    for (const auto& encoded : jobs_) {
      const auto part = decode_part(encoded, texts_);
      const auto ended = evaluator_.take_turn(part.job, part.seed, part.limits,
                                              std::bind_front(&worker::send_result, this));
      append_frame(out_, {frame_kind::job_end, static_cast<std::uint16_t>(ended)});
      const auto spent = std::chrono::floor<duration>(std::chrono::steady_clock::now() - began);
      if (spent > part.limits.turn_time || turn_bytes_ > small_result_bytes)
        break;
    }
    jobs_.clear();
    std::erase_if(texts_, [](const auto& text) { return !text.second.is_kept; });
    append_frame(out_, {.kind = frame_kind::turn_end,
                        .number = static_cast<std::uint32_t>(evaluator_.footprint() / 1024)});
    write_all(worker_channel, out_);
    out_.clear();
  }

  static inline const worker* watched_ = nullptr;

  evaluator evaluator_;
  std::map<std::uint32_t, sent_text> texts_;
  std::vector<std::string> jobs_;
  std::string out_; ///< A turn's replies go in one write.
  std::size_t turn_bytes_ = 0;
};

void make_room_on_stack() {
  rlimit stack{};
  getrlimit(RLIMIT_STACK, &stack);
  stack.rlim_cur = std::min<rlim_t>(2 * stack_bytes, stack.rlim_max);
  setrlimit(RLIMIT_STACK, &stack);
}

void run_worker(std::size_t memory, bool is_background) {
  prctl(PR_SET_NAME, "reeve-script");
  make_room_on_stack();
  // Whatever needs a file comes before the confinement, and that includes OpenSSL's set-up.
  preload_zone_files();
  load_icu();
  sha256("");
  worker serving{memory};
  serving.start_watchdog();
  lower_standing(is_background);
  // Beside the heap it holds inputs and results as text, and ICU's objects.
  if (const auto failure = confine_process(memory + 128 * limits::megabyte))
    throw std::runtime_error{failure->message};
  serving.serve();
  _exit(0);
}

} // namespace
} // namespace scripts

void be_script_worker_if_asked(int count, char** arguments) {
  if (count < 4 || arguments[1] != scripts::worker_argument)
    return;
  try {
    if (count > 4)
      setenv("TZDIR", arguments[4], 1);
    if (std::string_view{arguments[3]} == "documents")
      documents::run_document_worker(std::stoull(arguments[2]));
    scripts::run_worker(std::stoull(arguments[2]), std::string_view{arguments[3]} == "background");
  } catch (const std::exception& error) {
    std::string out;
    scripts::append_frame(out, {scripts::frame_kind::refusal}, error.what());
    write_all(scripts::worker_channel, out);
  }
  _exit(1);
}

std::vector<std::string> script_worker_command(std::size_t memory, bool is_background) {
  // The launcher's child follows this link, so it gets the server's own binary even after an
  // upgrade.
  std::vector<std::string> command{"/proc/self/exe", std::string{scripts::worker_argument},
                                   std::to_string(memory),
                                   is_background ? "background" : "foreground"};
  if (const char* zones = std::getenv("TZDIR"))
    command.emplace_back(zones);
  return command;
}

std::vector<std::string> document_worker_command(std::size_t memory) {
  auto command = script_worker_command(memory, true);
  command.at(3) = "documents";
  return command;
}

} // namespace reeve
