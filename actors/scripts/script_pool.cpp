#include "actors/scripts/script_pool.hpp"

#include "actors/scripts/dispatcher.hpp"

#include <pthread.h>
#include <sys/eventfd.h>

#include <thread>

namespace reeve {
namespace scripts {
namespace {

/// Passes requests to a thread that owns the dispatcher.
class threaded_pool final : public script_runner {
public:
  threaded_pool(launcher& launches, script_pool_options options)
      : launches_(launches), options_(options) {}

  ~threaded_pool() override {
    std::unique_lock lock{mutex_};
    is_closing_ = true;
    lock.unlock();
    if (!thread_.joinable())
      return;
    eventfd_write(bell_->get(), 1);
    thread_.join();
  }

  void run(std::string group, const work_owner& owner, script_job job,
           std::function<void(script_results)> done) override {
    auto pending = std::make_shared<pending_job>(
        pending_job{std::move(group), owner, std::move(job), std::move(done)});
    std::unique_lock lock{mutex_};
    if (is_closing_) {
      lock.unlock();
      pending->done(nullptr);
      return;
    }
    if (!thread_.joinable()) {
      bell_ = std::make_shared<descriptor>(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
      if (!*bell_)
        throw std::system_error{errno, std::generic_category(), "cannot start the script pool"};
      thread_ = std::thread{[this] { serve(); }};
    }
    requests_.emplace_back(std::move(pending));
    // The end of the owner's present turn will wake the thread, and the job cannot start before.
    if (std::ranges::count(owners_at_limit_, owner) == 0)
      wake(lock);
  }

  void abort(const std::string& group) override {
    std::unique_lock lock{mutex_};
    if (!thread_.joinable() || is_closing_)
      return;
    requests_.emplace_back(group);
    wake(lock);
  }

private:
  /// A job, or a group to abort.
  using request = std::variant<job_ptr, std::string>;

  void wake(std::unique_lock<std::mutex>& lock) {
    if (!std::exchange(is_waiting_, false))
      return;
    lock.unlock();
    eventfd_write(bell_->get(), 1);
  }

  void serve() {
    pthread_setname_np(pthread_self(), "scripts");
    dispatcher jobs{launches_, options_,
                    std::make_shared<result_share>(share_for_results(options_), [bell = bell_] {
                      eventfd_write(bell->get(), 1);
                    })};
    std::vector<request> taken;
    for (;;) {
      std::unique_lock lock{mutex_};
      is_waiting_ = false;
      const bool is_last = is_closing_;
      taken.swap(requests_);
      lock.unlock();
      for (auto& next : taken)
        std::visit(overloaded{[&](job_ptr& job) { jobs.add(std::move(job)); },
                              [&](const std::string& group) { jobs.abort(group); }},
                   next);
      taken.clear();
      if (is_last)
        break;
      jobs.dispatch();

      auto at_limit = jobs.owners_at_limit();
      lock.lock();
      owners_at_limit_.swap(at_limit);
      is_waiting_ = true;
      // Requests that came meanwhile must not keep the thread from the workers' replies.
      if (!requests_.empty())
        wake(lock);
      if (lock)
        lock.unlock();
      if (eventfd_t rings = 0; jobs.wait(bell_->get()))
        eventfd_read(bell_->get(), &rings);
    }
  }

  launcher& launches_;
  script_pool_options options_;
  std::mutex mutex_;
  std::vector<request> requests_;
  std::vector<work_owner> owners_at_limit_;
  bool is_waiting_ = false;
  bool is_closing_ = false;
  std::shared_ptr<descriptor> bell_;
  std::thread thread_;
};

} // namespace
} // namespace scripts

std::unique_ptr<script_runner> make_script_pool(launcher& launches, script_pool_options options) {
  return std::make_unique<scripts::threaded_pool>(launches, options);
}

} // namespace reeve
