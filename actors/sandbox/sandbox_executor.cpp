#include "actors/sandbox/sandbox_executor.hpp"

#include "actors/sandbox/folders.hpp"
#include "actors/sandbox/sandbox_call.hpp"
#include "actors/sandbox/trash.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <condition_variable>
#include <list>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

namespace reeve {
namespace {

using clock = std::chrono::steady_clock;

/// How often waiting jobs' deadlines and the trash are looked at.
constexpr std::chrono::milliseconds tick{100};

struct job {
  std::string group;
  permit allowed;
  call_listener listener;
  clock::time_point deadline;

  [[nodiscard]] const sandbox_request& request() const {
    return std::get<sandbox_request>(allowed.request());
  }
};

struct running_job : job {
  explicit running_job(job waiting)
      : job(std::move(waiting)), is_using_git(request().repo.has_value()) {}

  latch aborted;
  bool is_using_git;
  bool is_being_set_up = true;
  bool has_finished = false;
  std::thread thread;
};

/// Each running job blocks a thread of its own. A dispatcher thread starts the jobs, times out the
/// queued ones and empties the trash.
class sandbox_executor final : public executor {
public:
  sandbox_executor(launcher& launches, sandbox_options options)
      : launches_(launches), options_(std::move(options)), folders_(options_.folder),
        trash_(launches, folders_.trash), dispatcher_([this] { dispatch(); }) {}

  ~sandbox_executor() override {
    change([&] {
      is_closing_ = true;
      abort_where([](const job&) { return true; });
    });
    dispatcher_.join();
  }

  void execute(std::string group, permit allowed, call_listener listener) override {
    const auto deadline =
        clock::now() + std::min<duration>(allowed.timeout(), std::chrono::years{100});
    change([&] {
      if (!std::holds_alternative<sandbox_request>(allowed.request()))
        refused_.emplace_back(std::move(listener), never_runs("this is no call to a sandbox"));
      else if (is_closing_)
        refused_.emplace_back(std::move(listener), did_not_run("the server is stopping"));
      else
        waiting_.push_back({std::move(group), std::move(allowed), std::move(listener), deadline});
    });
  }

  void abort(std::string group) override {
    change([&] { abort_where([&](const job& each) { return each.group == group; }); });
  }

  void discard(const std::string& directory) override {
    if (!is_file_name(directory))
      return;
    change([&] {
      abort_where([&](const job& each) { return each.request().directory == directory; });
      discarded_.insert(directory);
    });
  }

private:
  using job_test = std::function<bool(const job&)>;

  void change(const std::function<void()>& action) {
    const std::scoped_lock lock{mutex_};
    action();
    has_changed_ = true;
    changed_.notify_one();
  }

  void refuse_waiting(const job_test& is_meant, const std::string& why) {
    waiting_.remove_if([&](job& each) {
      if (!is_meant(each))
        return false;
      refused_.emplace_back(std::move(each.listener), did_not_run(why));
      return true;
    });
  }

  void abort_where(const job_test& is_meant) {
    refuse_waiting(is_meant, "the command was cancelled before it began");
    for (auto& each : running_)
      if (is_meant(each))
        each.aborted.set();
  }

  void dispatch() {
    std::unique_lock lock{mutex_};
    for (;;) {
      has_changed_ = false;
      join_finished();
      refuse_waiting([now = clock::now()](const job& each) { return each.deadline <= now; },
                     fmt::format("the command ran out of time while it waited for a sandbox; {} "
                                 "run at once",
                                 options_.at_once));
      start_waiting();
      const auto refused = std::exchange(refused_, {});
      const auto unused = take_unused_discarded();

      lock.unlock();
      for (const auto& [listener, failure] : refused)
        listener.done(failure);
      for (const auto& directory : unused)
        trash_.take(folders_.directories / directory);
      const bool is_erasing = trash_.keep_erasing();
      lock.lock();

      if (has_changed_ || !unused.empty())
        continue;
      if (is_closing_ && running_.empty())
        return;
      if (is_erasing || !waiting_.empty())
        changed_.wait_for(lock, tick);
      else
        changed_.wait(lock);
    }
  }

  void join_finished() {
    running_.remove_if([](running_job& each) {
      if (each.has_finished)
        each.thread.join();
      return each.has_finished;
    });
  }

  std::vector<std::string> take_unused_discarded() {
    std::vector<std::string> unused;
    for (const auto& directory : discarded_)
      if (std::ranges::none_of(
              running_, [&](const job& each) { return each.request().directory == directory; }))
        unused.push_back(directory);
    for (const auto& directory : unused)
      discarded_.erase(directory);
    return unused;
  }

  [[nodiscard]] bool is_held(const std::string& directory) const {
    return discarded_.contains(directory) || std::ranges::any_of(running_, [&](const auto& each) {
             return each.is_using_git && each.request().directory == directory;
           });
  }

  /// Setting a sandbox up keeps a core busy, so one workspace's burst leaves a core to the others.
  [[nodiscard]] bool may_set_up(const job& next) const {
    const auto under_way = std::ranges::count_if(running_, [&](const running_job& each) {
      return each.is_being_set_up && each.request().library == next.request().library;
    });
    return under_way == 0 || std::cmp_less(under_way + 1, cores_);
  }

  void start_waiting() {
    for (auto next = waiting_.begin();
         next != waiting_.end() && running_.size() < options_.at_once;) {
      if (is_held(next->request().directory) || !may_set_up(*next)) {
        ++next;
        continue;
      }
      auto& started = running_.emplace_back(std::move(*next));
      next = waiting_.erase(next);
      started.thread = std::thread{[this, &started] { work(started); }};
    }
  }

  void work(running_job& mine) {
    const sandbox_context context{launches_, options_, mine.aborted, mine.deadline,
                                  [&] { change([&] { mine.is_being_set_up = false; }); }};
    mine.listener.done(run_sandbox_call(context, mine.request(), mine.listener.files,
                                        [&] { change([&] { mine.is_using_git = false; }); }));
    mine.listener = {};
    change([&] { mine.has_finished = true; });
  }

  launcher& launches_;
  const sandbox_options options_;
  const sandbox_folders folders_;
  const unsigned cores_ = std::thread::hardware_concurrency();
  trash trash_; ///< Used only by the dispatcher thread.

  std::mutex mutex_;
  std::condition_variable changed_;
  bool has_changed_ = false;
  bool is_closing_ = false;
  std::list<job> waiting_;
  std::list<running_job> running_;
  std::vector<std::pair<call_listener, call_failure>> refused_;
  std::set<std::string> discarded_; ///< Discarded, but not yet moved to the trash.
  std::thread dispatcher_;
};

} // namespace

std::unique_ptr<executor> make_sandbox_executor(launcher& launches, sandbox_options options) {
  std::error_code error;
  options.folder = std::filesystem::absolute(options.folder, error);
  return std::make_unique<sandbox_executor>(launches, std::move(options));
}

} // namespace reeve
