#include "net/gateway/arguments.hpp"
#include "net/gateway/handlers.hpp"
#include "net/gateway/run_replies.hpp"
#include "net/gateway/sending.hpp"
#include "net/gateway/tiers.hpp"
#include "runtime/api/entries.hpp"
#include "runtime/api/runs.hpp"
#include "runtime/api/transcripts.hpp"
#include "runtime/base/object_writer.hpp"

#include <fmt/core.h>

#include <map>
#include <mutex>

namespace reeve::api {
namespace {

/// Proxies close a connection that stays silent for long.
constexpr duration heartbeat = std::chrono::seconds{15};
constexpr std::size_t entries_per_piece = 256;
/// A reader that falls further behind a model than this gets the rest from the stored answer.
constexpr std::size_t most_unsent_text = std::size_t{64} * 1024;

large_text as_events(const std::vector<shown_entry>& entries) {
  streamed_text events;
  for (const auto& entry : entries) {
    events.add(fmt::format("id: {}\nevent: {}\ndata: ", entry.number, entry.type));
    events.add_stored(entry.view);
    events.add("\n\n");
  }
  return std::move(events).join();
}

/// Sends a transcript as server-sent events. It reads the next piece from the store only when the
/// previous one has been sent, so a slow reader costs no memory. The held exchange owns it.
class transcript_stream : public std::enable_shared_from_this<transcript_stream> {
public:
  transcript_stream(api_call call, const run_id& run, std::uint64_t last_sent, preview_size most)
      : call_(std::move(call)), run_(run), last_sent_(last_sent), most_(most) {}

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
      const std::lock_guard lock{self->mutex_};
      if (stopping || self->call_.is_revoked())
        return self->call_.exchange->close_stream();
      // A large entry takes several writes, and nothing may come between them.
      if (!self->is_writing_)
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
    call_.later([self = shared_from_this()](api_call& call) { self->read_piece(call); });
  }

  void read_piece(api_call& call) {
    std::unique_lock lock{mutex_};
    has_news_ = false;
    is_writing_ = false;
    lock.unlock();
    const auto found = call.is_revoked() ? std::nullopt : find_run(call.rows(), *call.caller, run_);
    if (!found)
      return call.exchange->close_stream();
    run_metered(call, [self = shared_from_this(), run = *found](api_call& /*call*/,
                                                                row_source& rows) {
      auto unsent = read_transcript(rows, run, self->last_sent_, entries_per_piece, self->most_);
      auto events = as_events(unsent);
      for (auto& entry : unsent)
        entry.view = {};
      return [self, run, unsent = std::move(unsent), events = std::move(events)](api_call& again) {
        self->send_piece(again, run, unsent, events);
      };
    });
  }

  void send_piece(api_call& call, const run_record& run, const std::vector<shown_entry>& unsent,
                  const large_text& events) {
    streamed_text piece;
    if (!unsent.empty()) {
      const auto after = std::exchange(last_sent_, unsent.back().number);
      piece.add_later(
          [run, after, count = unsent.size(), most = most_](row_source& rows) {
            return as_events(read_transcript(rows, run, after, count, most));
          },
          events);
    }
    std::unique_lock lock{mutex_};
    piece.add(take_texts(run, unsent));
    if (!unsent.empty() || piece.kept_bytes() > 0) {
      is_writing_ = true;
      lock.unlock();
      return send_in_stream(call, std::move(piece), [self = shared_from_this()] { self->go_on(); });
    }
    if (has_ended(run.status))
      return call.exchange->close_stream();
    busy_ = has_news_;
    if (busy_)
      go_on();
  }

  /// The events of what models have written since the last piece. The caller holds the lock.
  std::string take_texts(const run_record& run, const std::vector<shown_entry>& before_them) {
    auto texts = std::exchange(texts_, {});
    // These end a model's turn, and its live text must not come after the stored one.
    for (const auto& entry : before_them)
      if (entry.type == entries::charge::type || entry.type == entries::result::type)
        texts.erase(entry.step);
    std::string events;
    if (last_sent_ >= run.entries)
      for (const auto& [step, text] : texts)
        events += fmt::format(
            "event: text\ndata: {}\n\n",
            object_writer{}.text("type", "text").text("step", step).text("text", text).finish());
    return events;
  }

  api_call call_;
  run_id run_;
  std::uint64_t last_sent_;
  preview_size most_;
  std::shared_ptr<void> watch_;
  std::mutex mutex_;
  std::map<std::string, std::string> texts_; ///< By step.
  bool busy_ = false;
  bool has_news_ = false;
  bool is_writing_ = false;
};

} // namespace

void stream_transcript(api_call& call) {
  const auto run = call.run_named(call.names.front());
  const auto given = call.incoming().header("last-event-id");
  const auto last_sent = given.empty() ? 0 : whole_number(given);
  if (!last_sent)
    refuse(400, "Last-Event-ID must be the `seq` of an entry.");
  const auto most = query_preview(call);
  if (!claim_held_share(call, {call.workspace(), run.id.owner()}))
    refuse_to_hold();
  std::make_shared<transcript_stream>(call, run.id, *last_sent, most)->begin();
}

} // namespace reeve::api
