#include "net/gateway/arguments.hpp"
#include "net/gateway/handlers.hpp"
#include "runtime/api/entries.hpp"
#include "runtime/api/runs.hpp"
#include "runtime/base/object_writer.hpp"

#include <spdlog/spdlog.h>

namespace reeve::api {
namespace {

/// Proxies close a connection that stays silent for long.
constexpr duration heartbeat = std::chrono::seconds{15};
constexpr std::size_t entries_per_piece = 256;
/// A reader that falls further behind a model than this gets the rest from the stored answer.
constexpr std::size_t most_unsent_text = std::size_t{64} * 1024;

/// Sends a transcript as server-sent events. It reads the next piece from the store only when the
/// previous one has been sent, so a slow reader costs no memory. The held exchange owns it.
class transcript_stream : public std::enable_shared_from_this<transcript_stream> {
public:
  transcript_stream(api_call call, const run_id& run, std::uint64_t last_sent)
      : call_(std::move(call)), run_(run), last_sent_(last_sent) {}

  void begin() {
    call_.exchange->open_stream("text/event-stream");
    const auto changed = [weak = weak_from_this()] {
      if (const auto self = weak.lock())
        self->wake();
    };
    const auto wrote = [weak = weak_from_this()](std::string_view step, std::string_view text) {
      if (const auto self = weak.lock())
        self->add_text(step, text);
    };
    watch_ = call_.core().watch(run_, {changed, wrote});
    stay_open();
    wake();
  }

private:
  void stay_open() {
    call_.exchange->hold(heartbeat, [self = shared_from_this()](bool stopping) {
      if (stopping || self->call_.is_revoked())
        return self->call_.exchange->close_stream();
      self->call_.exchange->write(":\n\n", [] {});
      self->stay_open();
    });
  }

  void add_text(std::string_view step, std::string_view text) {
    {
      const std::lock_guard lock{mutex_};
      if (auto& unsent = texts_[std::string{step}]; unsent.size() < most_unsent_text)
        unsent += text;
    }
    wake();
  }

  void wake() {
    const std::lock_guard lock{mutex_};
    has_news_ = true;
    if (!std::exchange(busy_, true))
      go_on();
  }

  void go_on() {
    call_.api->quick.post([self = shared_from_this()] {
      try {
        self->send_piece();
      } catch (const std::exception& failure) {
        spdlog::error("a stream failed: {}", failure.what());
        self->call_.exchange->close_stream();
      }
    });
  }

  void send_piece() {
    std::unique_lock lock{mutex_};
    has_news_ = false;
    lock.unlock();
    const auto run =
        call_.is_revoked() ? std::nullopt : find_run(call_.rows(), *call_.caller, run_);
    auto piece = run ? next_piece(*run) : "";
    if (!piece.empty())
      return call_.exchange->write(std::move(piece),
                                   [self = shared_from_this()] { self->go_on(); });
    if (!run || has_ended(run->status))
      return call_.exchange->close_stream();
    lock.lock();
    busy_ = has_news_;
    if (busy_)
      go_on();
  }

  std::string next_piece(const run_record& run) {
    const auto unsent = read_transcript(call_.rows(), run, last_sent_, entries_per_piece);
    std::unique_lock lock{mutex_};
    auto texts = std::exchange(texts_, {});
    lock.unlock();
    std::string piece;
    for (const auto& entry : unsent) {
      piece += fmt::format("id: {}\nevent: {}\ndata: {}\n\n", entry.number, entry.type, entry.view);
      last_sent_ = entry.number;
      // These end a model's turn, and its live text must not come after the stored one.
      if (entry.type == entries::charge::type || entry.type == entries::result::type)
        texts.erase(entry.step);
    }
    if (last_sent_ >= run.entries)
      for (const auto& [step, text] : texts)
        piece += fmt::format(
            "event: text\ndata: {}\n\n",
            object_writer{}.text("type", "text").text("step", step).text("text", text).finish());
    return piece;
  }

  api_call call_;
  run_id run_;
  std::uint64_t last_sent_;
  std::shared_ptr<void> watch_;
  std::mutex mutex_;
  std::map<std::string, std::string> texts_; ///< By step.
  bool busy_ = false;
  bool has_news_ = false;
};

} // namespace

void stream_transcript(api_call& call) {
  const auto run = call.run_named(call.names.front());
  const auto given = call.incoming().header("last-event-id");
  const auto last_sent = given.empty() ? 0 : whole_number(given);
  if (!last_sent)
    refuse(400, "Last-Event-ID must be the `seq` of an entry.");
  if (!claim_held_share(call, run.id))
    refuse_to_hold();
  std::make_shared<transcript_stream>(call, run.id, *last_sent)->begin();
}

} // namespace reeve::api
