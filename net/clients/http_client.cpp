#include "net/clients/http_client.hpp"

#include "net/clients/curl_loop.hpp"
#include "net/clients/http_transfer.hpp"
#include "runtime/calls/http_call.hpp"
#include "runtime/formats/url.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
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

/// With fewer, a busy origin would pay for a handshake on every call.
constexpr long pooled_connections = connections_per_origin + 512;

struct open_call {
  std::string group;
  duration timeout;
  clock::time_point deadline;
  http_request request;
  http_listener listener;
  std::string origin;
  std::unique_ptr<streamed_body> body;     ///< Null unless the request has files.
  std::unique_ptr<http_transfer> transfer; ///< Null while the call is queued.
  bool is_further = false;                 ///< Its group had another call open when it came.
};

/// Cleans the request's URL, or says why the request can never be sent.
std::optional<fault> prepare(http_request& request) {
  auto url = clean_url(request.url);
  if (!url)
    return url.error();
  request.url = *std::move(url);
  for (const auto& [name, value] : request.headers)
    if (auto wrong = check_header(name, value))
      return wrong;
  return std::nullopt;
}

/// The outcome if the call stops now; `why` is `timed_out` or `aborted`.
call_failure interruption(const open_call& call, kind why, std::string_view phrase) {
  const auto message = fmt::format("the call to {} {}", call.origin, phrase);
  if (!call.transfer || !call.transfer->may_have_sent())
    return {kind::not_sent, message + " before a connection was ready", true, std::nullopt};
  return {why, message, why == kind::timed_out, std::nullopt};
}

/// A server that moves no file has no threads for that.
workers& started(std::optional<workers>& threads) {
  return threads ? *threads : threads.emplace(2, workers::priority::normal);
}

/// The calls that have not ended. For the client's thread only.
class call_table {
public:
  /// `on_piece` runs on another thread, and must lead to `give_piece`.
  call_table(curl_loop& loop, std::vector<allowed_host> allowed, spool* replies,
             std::function<void(call_id, result<std::string>)> on_piece)
      : loop_(loop), allowed_(std::move(allowed)), replies_(replies),
        on_piece_(std::move(on_piece)) {}

  void give_piece(call_id id, result<std::string> piece) {
    const auto found = calls_.find(id);
    if (found == calls_.end())
      return;
    found->second->body->take_piece(std::move(piece));
    if (const auto code = curl_easy_pause(found->second->transfer->handle(), CURLPAUSE_CONT);
        code != CURLE_OK)
      finish(id, code);
  }

  void add(std::unique_ptr<open_call> call) {
    if (const auto flaw = prepare(call->request))
      return call->listener.done(call_failure{kind::forbidden, flaw->message, false, std::nullopt});
    const auto id = ++last_id_;
    call->origin = origin_of(call->request.url);
    const auto earlier = groups_.lower_bound({call->group, 0});
    call->is_further = earlier != groups_.end() && earlier->first == call->group;
    groups_.emplace(call->group, id);
    deadlines_.emplace(call->deadline, id);
    origins_[call->origin].waiting.emplace(call->is_further, id);
    changed_origins_.insert(call->origin);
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

  void run_once() {
    end_overdue();
    start_waiting();
    resume_next();
    auto deadline = deadlines_.empty() ? clock::time_point::max() : deadlines_.begin()->first;
    if (!paused_.empty() || !changed_origins_.empty())
      deadline = clock::now();
    for (const auto& [transfer, code] : loop_.run_once(deadline))
      finish(transfers_.at(transfer), code);
  }

private:
  struct origin_queue {
    std::size_t connections = 0;
    std::set<std::pair<bool, call_id>> waiting; ///< By `is_further`, and then by age.
  };

  /// Gives up the call's connection, or its place in the queue.
  void release(call_id id, const open_call& call) {
    auto& queue = origins_[call.origin];
    changed_origins_.insert(call.origin);
    queue.waiting.erase({call.is_further, id});
    if (call.transfer) {
      if (call.transfer->is_paused())
        std::erase(paused_, call.transfer->handle());
      loop_.remove(call.transfer->handle());
      transfers_.erase(call.transfer->handle());
      --queue.connections;
    }
  }

  void start_waiting() {
    for (const auto& origin : std::exchange(changed_origins_, {})) {
      auto& queue = origins_[origin];
      start_some(queue);
      if (queue.connections < connections_per_origin && !queue.waiting.empty())
        changed_origins_.insert(origin);
      else if (queue.connections == 0)
        origins_.erase(origin);
    }
  }

  /// Opening a thousand connections takes long. So a group's first call starts at once, and only a
  /// few further ones start in each round.
  void start_some(origin_queue& queue) {
    constexpr int most_further = 4;
    for (int further = 0; queue.connections < connections_per_origin && !queue.waiting.empty();) {
      const auto [is_further, id] = *queue.waiting.begin();
      if (is_further && ++further > most_further)
        return;
      queue.waiting.erase(queue.waiting.begin());
      start(id, queue);
    }
  }

  void resume_next() {
    if (paused_.empty())
      return;
    const auto id = transfers_.at(paused_.front());
    paused_.pop_front();
    if (const auto code = calls_.at(id)->transfer->resume(); code != CURLE_OK)
      finish(id, code);
  }

  void start(call_id id, origin_queue& queue) {
    auto& call = *calls_.at(id);
    if (!call.request.files.empty())
      call.body = std::make_unique<streamed_body>(
          call.request, call.listener.files, started(readers_), std::bind_front(on_piece_, id));
    auto transfer = std::make_unique<http_transfer>(call.request, call.listener, allowed_, replies_,
                                                    call.body.get());
    if (transfer->handle() == nullptr)
      return end(id, call_failure{kind::forbidden, call.origin + " is no usable host", false,
                                  std::nullopt});
    transfer->take_turns_in(paused_);
    call.transfer = std::move(transfer);
    transfers_.emplace(call.transfer->handle(), id);
    ++queue.connections;
    loop_.add(call.transfer->handle());
  }

  void finish(call_id id, CURLcode code) { end(id, calls_.at(id)->transfer->finish(code)); }

  void end_overdue() {
    const auto now = clock::now();
    while (!deadlines_.empty() && deadlines_.begin()->first <= now) {
      const auto id = deadlines_.begin()->second;
      interrupt(id, kind::timed_out, "timed out after " + format_duration(calls_.at(id)->timeout));
    }
  }

  void interrupt(call_id id, kind why, std::string_view phrase) {
    end(id, interruption(*calls_.at(id), why, phrase));
  }

  void end(call_id id, result<http_response, call_failure> outcome) {
    const auto call = std::move(calls_.extract(id).mapped());
    release(id, *call);
    groups_.erase({call->group, id});
    deadlines_.erase({call->deadline, id});
    if (outcome && outcome->spooled && outcome->spooled->size() > limits::body_bytes)
      store_reply(started(writers_), *std::move(outcome), std::move(call->listener),
                  std::move(call->request.secrecy));
    else
      call->listener.done(std::move(outcome));
  }

  curl_loop& loop_;
  const std::vector<allowed_host> allowed_;
  spool* replies_;
  std::function<void(call_id, result<std::string>)> on_piece_;
  call_id last_id_ = 0;
  std::unordered_map<call_id, std::unique_ptr<open_call>> calls_;
  std::unordered_map<CURL*, call_id> transfers_;
  std::set<std::pair<std::string, call_id>> groups_;
  std::set<std::pair<clock::time_point, call_id>> deadlines_;
  std::unordered_map<std::string, origin_queue> origins_;
  std::set<std::string> changed_origins_;
  std::deque<CURL*> paused_;
  // Storing a reply takes seconds, for which no upload must wait.
  std::optional<workers> readers_;
  std::optional<workers> writers_;
};

class curl_client final : public http_client {
public:
  curl_client(std::vector<allowed_host> allowed, std::shared_ptr<spool> replies)
      : replies_(std::move(replies)), calls_(loop_, std::move(allowed), replies_.get(),
                                             [this](call_id id, result<std::string> piece) {
                                               post(piece_read{id, std::move(piece)});
                                             }),
        thread_([this] { run(); }) {}

  ~curl_client() override {
    post(stop{});
    thread_.join();
  }

  void send(std::string group, http_request request, duration timeout,
            http_listener listener) override {
    timeout = std::clamp(timeout, duration::zero(), longest_timeout);
    post(std::make_unique<open_call>(open_call{
        std::move(group),
        timeout,
        clock::now() + timeout,
        std::move(request),
        std::move(listener),
    }));
  }

  void abort(std::string group) override { post(abort_group{std::move(group)}); }
  [[nodiscard]] std::shared_ptr<spool> replies() const override { return replies_; }

private:
  struct abort_group {
    std::string name;
  };
  struct piece_read {
    call_id call = 0;
    result<std::string> piece;
  };
  struct stop {};
  using command = std::variant<std::unique_ptr<open_call>, abort_group, piece_read, stop>;

  void post(command next) {
    const std::lock_guard lock{mutex_};
    if (inbox_.empty())
      loop_.wake();
    inbox_.push_back(std::move(next));
  }

  /// Carries out the queued commands. False if there were none.
  bool run_commands() {
    std::vector<command> commands;
    {
      const std::lock_guard lock{mutex_};
      commands.swap(inbox_);
    }
    for (auto& next : commands)
      std::visit(
          overloaded{
              [this](std::unique_ptr<open_call>& call) { calls_.add(std::move(call)); },
              [this](abort_group& group) { calls_.abort(group.name); },
              [this](piece_read& read) { calls_.give_piece(read.call, std::move(read.piece)); },
              [this](stop&) { stopping_ = true; }},
          next);
    return !commands.empty();
  }

  void run() {
    for (run_commands(); !stopping_; run_commands())
      calls_.run_once();
    // A `done` callback may start another call.
    do
      calls_.abort_all();
    while (run_commands());
  }

  std::shared_ptr<spool> replies_;
  curl_loop loop_{pooled_connections};
  bool stopping_ = false;
  std::mutex mutex_;
  std::vector<command> inbox_;
  call_table calls_; ///< Its threads post to the inbox until it is destroyed.
  std::thread thread_;
};

} // namespace

std::unique_ptr<http_client> http_client::make(std::vector<allowed_host> allowed,
                                               std::shared_ptr<spool> replies) {
  return std::make_unique<curl_client>(std::move(allowed), std::move(replies));
}

} // namespace reeve
