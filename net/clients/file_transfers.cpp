#include "net/clients/file_transfers.hpp"

#include "runtime/formats/url.hpp"

#include <fmt/core.h>

#include <utility>

namespace reeve {

std::uint64_t streamed_body::size() const {
  std::uint64_t bytes = request_->body.size();
  for (const auto& file : request_->files)
    bytes += file.contents.size;
  return bytes;
}

std::optional<std::size_t> streamed_body::read(std::span<char> room) {
  const std::string_view text = request_->body;
  const auto& files = request_->files;
  while (unsent_.empty() && !is_fetching_) {
    const auto* file = next_file_ < files.size() ? &files[next_file_] : nullptr;
    if (const auto end = file != nullptr ? file->offset : text.size(); text_sent_ < end) {
      unsent_ = text.substr(text_sent_, end - text_sent_);
      text_sent_ = end;
    } else if (file == nullptr) {
      return 0;
    } else if (next_piece_ < file->contents.piece_count()) {
      fetch_piece(file->contents);
    } else {
      ++next_file_;
      next_piece_ = 0;
    }
  }
  if (is_fetching_)
    return std::nullopt;
  const auto count = unsent_.copy(room.data(), room.size());
  unsent_.remove_prefix(count);
  return count;
}

void streamed_body::fetch_piece(const file_contents& file) {
  is_fetching_ = true;
  std::string{}.swap(piece_);
  threads_->post([store = *files_, file, index = next_piece_++, on_piece = on_piece_] {
    try {
      on_piece(store.read_piece(file, index));
    } catch (const std::exception& failure) {
      on_piece(fault{failure.what()});
    }
  });
}

void streamed_body::take_piece(result<std::string> piece) {
  is_fetching_ = false;
  if (piece)
    unsent_ = piece_ = *std::move(piece);
  else
    failure_ = piece.error().message;
}

void store_reply(workers& threads, http_response response, http_listener listener,
                 file_secrecy secrecy) {
  threads.post([response = std::move(response), listener = std::move(listener),
                secrecy = std::move(secrecy)]() mutable {
    try {
      file_writer writer{listener.files, std::move(secrecy)};
      std::exchange(response.spooled, nullptr)->read_in_pieces([&writer](std::string_view piece) {
        writer.append(piece);
      });
      auto written = writer.finish();
      response.file = std::move(written.contents);
      response.pin = std::move(written.pin);
    } catch (const std::exception& failure) {
      return listener.done(call_failure{call_failure::kind::unusable,
                                        fmt::format("Reeve cannot keep the reply from {}: {}",
                                                    origin_of(response.url), failure.what()),
                                        true});
    }
    listener.done(std::move(response));
  });
}

} // namespace reeve
