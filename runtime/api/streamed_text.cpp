#include "runtime/api/streamed_text.hpp"

#include "runtime/base/work.hpp"

#include <algorithm>
#include <utility>

namespace reeve {

void streamed_text::add_stored(const large_text& text) {
  if (!text.has_blobs() && text.size() <= kept_view_bytes)
    return add(text.head());
  end_tail();
  kept_in_parts_ += text.row_size();
  parts_.push_back({text, {}});
}

void streamed_text::add_later(maker make, large_text made) {
  end_tail();
  parts_.push_back({std::move(made), std::move(make)});
}

std::vector<streamed_text::part> streamed_text::take_parts() && {
  end_tail();
  return std::move(parts_);
}

large_text streamed_text::join() && {
  if (is_plain())
    return std::move(tail_);
  end_tail();
  std::vector<large_text> texts;
  texts.reserve(parts_.size());
  for (auto& one : parts_)
    texts.push_back(std::move(one.text));
  return large_text::join(texts);
}

void streamed_text::end_tail() {
  kept_in_parts_ += tail_.size();
  if (!tail_.empty())
    parts_.push_back({std::exchange(tail_, {}), {}});
}

void read_part(row_source& rows, const large_text& text, std::size_t offset, std::size_t length,
               std::string& into, blob_hash_check* check) {
  spend_work(length);
  const auto take = [&](std::size_t size, const auto& append) {
    const auto skipped = std::min(offset, size);
    const auto taken = std::min(length, size - skipped);
    if (taken > 0)
      append(skipped, taken);
    offset -= skipped;
    length -= taken;
  };
  if (!text.has_blobs())
    into += text.head().substr(offset, length);
  for (const auto& piece : text.pieces()) {
    take(piece.text.size(),
         [&](std::size_t from, std::size_t count) { into.append(piece.text, from, count); });
    take(piece.blob.size, [&](std::size_t from, std::size_t count) {
      rows.read_blob(piece.blob, from, count, into);
      if (check != nullptr)
        check->add(piece.blob, from, std::string_view{into}.substr(into.size() - count));
    });
    if (length == 0)
      break;
  }
}

std::size_t rows_at_once(std::size_t usual) {
  const auto* meter = work_meter::current();
  return meter != nullptr && meter->tier() == work_tier::large ? 1 : usual;
}

} // namespace reeve
