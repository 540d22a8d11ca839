#include "net/mcp/mcp_executor.hpp"

#include "net/mcp/attempt.hpp"
#include "net/mcp/session_pool.hpp"

#include <map>
#include <thread>
#include <utility>

namespace reeve {
namespace {

using kind = call_failure::kind;

/// A large result waits for its decision as text, which takes far less room.
call_outcome spool_if_large(call_outcome outcome, spool* replies) {
  auto* reply = std::get_if<mcp_reply>(&outcome);
  if (replies == nullptr || reply == nullptr || memory_of(reply->value) <= small_call_bytes)
    return outcome;
  auto text = replies->open();
  if (const auto unkept = text->append(to_json(std::exchange(reply->value, nullptr))))
    return call_failure{kind::unusable,
                        "Reeve cannot keep the MCP server's result: " + unkept->message, true};
  reply->spooled = std::move(text);
  return outcome;
}

class mcp_executor final : public executor {
public:
  mcp_executor(launcher& starter, http_client& client, mcp::hidden_paths hidden, duration idle_time)
      : replies_(client.replies()), sessions_(loop_, starter, client, std::move(hidden), idle_time),
        thread_([this] { loop_->run(); }) {}

  ~mcp_executor() override {
    loop_->post([this] { shut_down(); });
    thread_.join();
  }

  void execute(std::string group, permit allowed, call_listener listener) override {
    loop_->post([this, group = std::move(group), allowed = std::move(allowed),
                 done = std::move(listener.done)] { begin(group, allowed, done); });
  }

  void abort(std::string group) override {
    loop_->post([this, group = std::move(group)] {
      for (auto next = attempts_.lower_bound({group, 0});
           next != attempts_.end() && next->first.first == group;) {
        const auto open = (next++)->second; // It may end, and leave the map, at once.
        open->interrupt(kind::aborted, "was cut off");
      }
    });
  }

private:
  using attempt_key = std::pair<std::string, std::uint64_t>;

  void begin(const std::string& group, const permit& allowed,
             const std::function<void(call_outcome)>& done) {
    if (stopping_)
      return done(call_failure{kind::not_sent, "Reeve is shutting down", true});
    const attempt_key key{group, ++last_number_};
    const auto begun = std::make_shared<mcp::attempt>(
        std::get<mcp_request>(allowed.request()),
        [this](const mcp_endpoint& endpoint) { return sessions_.session_for(endpoint); },
        [this, key, done](call_outcome outcome) {
          attempts_.erase(key);
          done(spool_if_large(std::move(outcome), replies_.get()));
          release_loop_if_stopped();
        });
    attempts_.emplace(key, begun);
    begun->start(*loop_, allowed.timeout());
  }

  void shut_down() {
    stopping_ = true;
    for (const auto& [key, open] : std::map{attempts_})
      open->interrupt(kind::aborted, "was cut off by a shutdown");
    sessions_.clear();
    release_loop_if_stopped();
  }

  /// Releases the loop, which then ends as soon as the servers have exited.
  void release_loop_if_stopped() {
    if (stopping_ && attempts_.empty())
      running_.reset();
  }

  std::shared_ptr<spool> replies_;
  std::shared_ptr<mcp::event_loop> loop_ = mcp::event_loop::make();
  mcp::subscription running_ = loop_->hold();
  mcp::session_pool sessions_;
  std::map<attempt_key, std::shared_ptr<mcp::attempt>> attempts_;
  std::uint64_t last_number_ = 0;
  bool stopping_ = false;
  std::thread thread_;
};

} // namespace

std::unique_ptr<executor> make_mcp_executor(launcher& starter, http_client& client,
                                            mcp::hidden_paths hidden, duration idle_time) {
  return std::make_unique<mcp_executor>(starter, client, std::move(hidden), idle_time);
}

} // namespace reeve
