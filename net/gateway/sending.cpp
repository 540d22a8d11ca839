#include "net/gateway/sending.hpp"

#include "net/gateway/tiers.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/base/object_writer.hpp"

#include <boost/container_hash/hash.hpp>

#include <algorithm>
#include <optional>
#include <utility>

namespace reeve::api {
namespace {

constexpr std::size_t piece_bytes = kept_view_bytes;

std::size_t fingerprint(const large_text& text) {
  const std::hash<std::string_view> hash;
  auto all = hash(text.head());
  for (const auto& piece : text.pieces()) {
    boost::hash_combine(all, hash(piece.text));
    boost::hash_combine(all, hash(piece.blob.digest));
  }
  return all;
}

/// Whatever it waits for owns it, so it is destroyed when the client disconnects.
class sender : public std::enable_shared_from_this<sender> {
public:
  /// Without `head` the stream is open already, and `written` runs in place of closing it.
  sender(std::optional<server_response> head, streamed_text text, std::function<void()> written)
      : head_(std::move(head)), parts_(std::move(text).take_parts()), written_(std::move(written)) {
  }

  void go_on(api_call& call) {
    while (piece_.size() < piece_bytes && next_ < parts_.size()) {
      auto& part = parts_[next_];
      if (!part.make) {
        take_from(call, part.text);
        continue;
      }
      if (!part.text.empty()) {
        take_made(call, std::exchange(part.text, {}));
        continue;
      }
      const auto held = held_ ? call.api->held_replies.find(held_) : large_text{};
      if (held.empty())
        return make(call);
      take_from(call, held);
    }
    if (next_ < parts_.size())
      write_piece(call);
    else
      finish(call);
  }

private:
  void make(api_call& call) {
    run_metered(call, [self = shared_from_this()](api_call& /*call*/, row_source& rows) {
      return [self, made = self->parts_[self->next_].make(rows)](api_call& again) mutable {
        self->take_made(again, std::exchange(made, {}));
        self->go_on(again);
      };
    });
  }

  void take_made(const api_call& call, const large_text& made) {
    if (piece_.size() + made.size() > piece_bytes || offset_ > 0) {
      const auto found = fingerprint(made);
      if (std::exchange(fingerprint_, found) != found && offset_ > 0)
        refuse(503, "What was being read has changed meanwhile. Ask again.");
      held_ = call.api->held_replies.hold(made);
    }
    take_from(call, made);
  }

  void take_from(const api_call& call, const large_text& text) {
    const auto size = text.size();
    const auto length = std::min(piece_bytes - piece_.size(), size - offset_);
    read_part(call.rows(), text, offset_, length, piece_, &hashes_);
    offset_ += length;
    if (offset_ < size)
      return;
    offset_ = 0;
    held_.reset();
    parts_[next_++] = {};
  }

  void write_piece(const api_call& call) {
    if (head_)
      call.exchange->begin_stream(*std::exchange(head_, std::nullopt));
    call.exchange->write(std::exchange(piece_, {}), [self = shared_from_this(), call] {
      call.later([self](api_call& again) {
        if (again.is_revoked())
          refuse(401, unknown_key);
        self->go_on(again);
      });
    });
  }

  void finish(const api_call& call) {
    if (head_) {
      head_->body = std::move(piece_);
      return call.exchange->reply(*std::move(head_));
    }
    const bool closes = !written_;
    call.exchange->write(std::move(piece_), std::move(written_));
    if (closes)
      call.exchange->close_stream();
  }

  std::optional<server_response> head_; ///< Until it has been sent.
  std::vector<streamed_text::part> parts_;
  std::function<void()> written_;
  std::string piece_;
  blob_hash_check hashes_;
  std::size_t next_ = 0;
  // These three are of the part `next_`.
  std::size_t offset_ = 0;
  held_texts::ticket held_;
  std::size_t fingerprint_ = 0;
};

} // namespace

void send_reply(api_call& call, server_response head, streamed_text body) {
  if (!body.is_plain() || body.kept_bytes() > piece_bytes)
    return std::make_shared<sender>(std::move(head), std::move(body), nullptr)->go_on(call);
  head.body = std::move(body).take_plain();
  call.exchange->reply(std::move(head));
}

void send_made(api_call& call, streamed_text::maker make) {
  streamed_text body;
  body.add_later(std::move(make));
  send_reply(call, {}, std::move(body));
}

void send_page(api_call& call, std::function<list_page(row_source& rows)> list) {
  send_made(call, [list = std::move(list)](row_source& rows) {
    auto page = list(rows);
    const auto items = json_list(std::exchange(page.items, {}));
    return object_writer{}
        .raw("items", items)
        .text_or_null("next_cursor", to_base32(page.next_cursor))
        .finish();
  });
}

void send_in_stream(api_call& call, streamed_text text, std::function<void()> written) {
  std::make_shared<sender>(std::nullopt, std::move(text), std::move(written))->go_on(call);
}

} // namespace reeve::api
