#pragma once

#include "net/models/call_ids.hpp"
#include "runtime/model/call.hpp"

#include <algorithm>
#include <memory>
#include <utility>

namespace reeve::models {

/// Assembles one turn from what an API sends. It is never given error events.
class turn_builder {
public:
  enum class stage {
    waiting, ///< The model has produced nothing yet.
    begun,
    whole,  ///< The turn has ended, but its usage may follow.
    closed, ///< The stream's last event has come.
  };

  virtual ~turn_builder() = default;

  virtual void take_event(const json::value& event) = 0;
  /// A reply that was not streamed. It leaves the stage `closed` if it is one of this API's.
  virtual void take_body(const json::value& body) = 0;
  /// The size of the turn so far, in bytes. It takes linear time.
  [[nodiscard]] virtual std::size_t size() const = 0;
  /// What the provider has counted so far, if it has said.
  [[nodiscard]] virtual std::optional<token_usage> usage_so_far() const = 0;
  /// To be called once, when the turn is complete.
  virtual model_reply finish(call_ids& ids) = 0;

  [[nodiscard]] stage reached() const { return stage_; }
  /// The answer's text that has come since this was last asked.
  std::string take_text() { return std::exchange(text_, {}); }

protected:
  void reach(stage next) { stage_ = std::max(stage_, next); }
  void show(std::string_view text) { text_ += text; }

private:
  stage stage_ = stage::waiting;
  std::string text_;
};

/// One API. Requests are streamed, and hold nothing optional that a model might refuse.
struct dialect {
  http_request (*write_request)(const model_request&);
  std::unique_ptr<turn_builder> (*make_builder)();
};

extern const dialect openai_chat;
extern const dialect openai_responses;
extern const dialect anthropic;

} // namespace reeve::models
