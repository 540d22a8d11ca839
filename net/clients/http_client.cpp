#include "net/clients/call_performer.hpp"

#include "net/clients/curl_loop.hpp"
#include "net/clients/http_attempt.hpp"
#include "net/models/openai_chat.hpp"

#include <algorithm>
#include <mutex>
#include <set>
#include <thread>
#include <unordered_map>

namespace reeve {
namespace {

using clock = curl_loop::clock;
using kind = call_failure::kind;
using call_id = std::uint64_t;

/// Keeps a deadline within the clock's range.
constexpr duration longest_timeout = std::chrono::years{10};

struct open_call {
  std::string group;
  duration timeout;
  clock::time_point deadline;
  std::function<void(call_outcome)> done;
  http_attempt attempt;
  CURL* transfer = nullptr; ///< Null while it waits its turn.
};

/// The calls that have not ended. For the performer's thread only.
class call_table {
public:
  explicit call_table(curl_loop& loop) : loop_(loop) {}

  void add(std::unique_ptr<open_call> call) {
    if (const auto& flaw = call->attempt.flaw())
      return call->done(*flaw);
    const auto id = ++last_id_;
    groups_.emplace(call->group, id);
    deadlines_.emplace(call->deadline, id);
    enqueue(id, *call);
    calls_.emplace(id, std::move(call));
  }

  void abort(const std::string& group) {
    for (auto next = groups_.lower_bound({group, 0});
         next != groups_.end() && next->first == group;)
      interrupt((next++)->second, kind::aborted, "was cut off");
  }

  void abort_all() {
    while (!groups_.empty())
      interrupt(groups_.begin()->second, kind::aborted, "was cut off by a shutdown");
  }

  void turn() {
    end_overdue();
    start_waiting();
    const auto deadline = deadlines_.empty() ? clock::time_point::max() : deadlines_.begin()->first;
    for (const auto& [transfer, code] : loop_.turn(deadline))
      finish_hop(transfers_.at(transfer), code);
  }

private:
  struct origin_queue {
    std::size_t connections = 0;
    std::set<call_id> waiting;
  };

  void enqueue(call_id id, const open_call& call) {
    origins_[call.attempt.origin()].waiting.insert(id);
    changed_origins_.insert(call.attempt.origin());
  }

  /// Gives up the call's connection, or its place in the queue.
  void release(call_id id, open_call& call) {
    auto& queue = origins_[call.attempt.origin()];
    changed_origins_.insert(call.attempt.origin());
    queue.waiting.erase(id);
    if (auto* transfer = std::exchange(call.transfer, nullptr)) {
      loop_.remove(transfer);
      transfers_.erase(transfer);
      --queue.connections;
    }
  }

  void start_waiting() {
    for (const auto& origin : std::exchange(changed_origins_, {})) {
      auto& queue = origins_[origin];
      while (queue.connections < connections_per_origin && !queue.waiting.empty())
        start_hop(queue.waiting.extract(queue.waiting.begin()).value(), queue);
      if (queue.connections == 0)
        origins_.erase(origin);
    }
  }

  void start_hop(call_id id, origin_queue& queue) {
    auto& call = *calls_.at(id);
    const auto transfer = call.attempt.open();
    if (!transfer)
      return end(id, transfer.error());
    call.transfer = *transfer;
    transfers_.emplace(call.transfer, id);
    ++queue.connections;
    loop_.add(call.transfer);
  }

  void finish_hop(call_id id, CURLcode code) {
    auto& call = *calls_.at(id);
    release(id, call);
    if (auto outcome = call.attempt.finish(code))
      end(id, *std::move(outcome));
    else
      enqueue(id, call);
  }

  void end_overdue() {
    const auto now = clock::now();
    while (!deadlines_.empty() && deadlines_.begin()->first <= now) {
      const auto id = deadlines_.begin()->second;
      interrupt(id, kind::timed_out, "timed out after " + format_duration(calls_.at(id)->timeout));
    }
  }

  void interrupt(call_id id, kind why, std::string_view words) {
    auto& call = *calls_.at(id);
    release(id, call);
    end(id, call.attempt.interrupt(why, words));
  }

  void end(call_id id, call_outcome outcome) {
    const auto call = std::move(calls_.extract(id).mapped());
    groups_.erase({call->group, id});
    deadlines_.erase({call->deadline, id});
    call->done(std::move(outcome));
  }

  curl_loop& loop_;
  call_id last_id_ = 0;
  std::unordered_map<call_id, std::unique_ptr<open_call>> calls_;
  std::unordered_map<CURL*, call_id> transfers_;
  std::set<std::pair<std::string, call_id>> groups_;
  std::set<std::pair<clock::time_point, call_id>> deadlines_;
  std::unordered_map<std::string, origin_queue> origins_;
  std::set<std::string> changed_origins_;
};

std::function<void(call_outcome)> as_model_reply(std::function<void(call_outcome)> done) {
  return [done = std::move(done)](call_outcome outcome) {
    if (const auto* response = std::get_if<http_response>(&outcome))
      outcome = openai_chat::read_response(
          *response, std::chrono::floor<duration>(std::chrono::system_clock::now()));
    done(std::move(outcome));
  };
}

class call_performer final : public performer {
public:
  explicit call_performer(std::vector<allowed_host> allowed)
      : allowed_(std::move(allowed)), thread_([this] { run(); }) {}

  ~call_performer() override {
    post(stop{});
    thread_.join();
  }

  void perform(std::string group, permit allowed, std::function<void(call_outcome)> done) override {
    const auto timeout = std::clamp(allowed.timeout(), duration::zero(), longest_timeout);
    const auto* model = std::get_if<model_request>(&allowed.request());
    auto request = model != nullptr ? openai_chat::write_request(*model)
                                    : std::get<http_request>(allowed.request());
    // An attempt cannot be moved, so it is built in place.
    post(std::unique_ptr<open_call>{new open_call{
        std::move(group), timeout, clock::now() + timeout,
        model != nullptr ? as_model_reply(std::move(done)) : std::move(done),
        http_attempt{std::move(request), model != nullptr && model->trusted_host, allowed_}}});
  }

  void abort(std::string group) override { post(abort_group{std::move(group)}); }

private:
  struct abort_group {
    std::string name;
  };
  struct stop {};
  using order = std::variant<std::unique_ptr<open_call>, abort_group, stop>;

  void post(order next) {
    const std::lock_guard lock{mutex_};
    if (inbox_.empty())
      loop_.wake();
    inbox_.push_back(std::move(next));
  }

  /// False if there were none.
  bool take_orders() {
    std::vector<order> orders;
    {
      const std::lock_guard lock{mutex_};
      orders.swap(inbox_);
    }
    for (auto& next : orders)
      std::visit(
          overloaded{[this](std::unique_ptr<open_call>& call) { calls_.add(std::move(call)); },
                     [this](abort_group& group) { calls_.abort(group.name); },
                     [this](stop&) { stopping_ = true; }},
          next);
    return !orders.empty();
  }

  void run() {
    for (take_orders(); !stopping_; take_orders())
      calls_.turn();
    // A `done` may ask for another call.
    do
      calls_.abort_all();
    while (take_orders());
  }

  const std::vector<allowed_host> allowed_;
  curl_loop loop_;
  call_table calls_{loop_};
  bool stopping_ = false;
  std::mutex mutex_;
  std::vector<order> inbox_;
  std::thread thread_;
};

} // namespace

std::unique_ptr<performer> make_performer(std::vector<allowed_host> allowed) {
  return std::make_unique<call_performer>(std::move(allowed));
}

} // namespace reeve
