#include "runtime/rows/codec.hpp"

#include "runtime/rows/named_blobs.hpp"

namespace reeve {
namespace {

constexpr unsigned more_follows = 0x80;
constexpr const char* cut_short = "a stored record is cut short";

} // namespace

encoder::encoder() {
  constexpr std::size_t usual_size = 127;
  bytes.reserve(usual_size);
}

void encoder::write_number(std::uint64_t number) {
  for (; number >= more_follows; number >>= 7U)
    bytes.push_back(static_cast<char>(number | more_follows));
  bytes.push_back(static_cast<char>(number));
}

void encoder::write(const std::string& text) {
  write_number(text.size());
  bytes += text;
}

void encoder::write(const large_text& text) {
  const auto cut = cut_off != nullptr && text.row_size() >= least_blob_bytes
                       ? text.cut_into_blobs(least_blob_bytes, *cut_off)
                       : large_text{};
  const auto& stored = cut.empty() ? text : cut;
  if (!stored.has_blobs()) {
    write_number(stored.size());
    bytes += stored.head();
    return;
  }
  write_number(pieces_follow);
  write_all(stored.pieces());
  for (const auto& piece : stored.pieces())
    if (piece.blob.size > 0)
      named.push_back(piece.blob);
}

decoder::decoder(std::string_view bytes) : rest_(bytes) {
  if (!rest_.starts_with(record_format))
    throw unreadable_row{"a stored record has an unknown format"};
  rest_.remove_prefix(1);
}

std::uint64_t decoder::read_number() {
  std::uint64_t number = 0;
  for (unsigned shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
    const std::uint64_t byte = static_cast<std::uint8_t>(rest_.front());
    rest_.remove_prefix(1);
    number |= (byte & (more_follows - 1)) << shift;
    if (byte < more_follows)
      return number;
  }
  throw unreadable_row{cut_short};
}

std::string_view decoder::take(std::uint64_t size) {
  if (size > rest_.size())
    throw unreadable_row{cut_short};
  const auto text = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return text;
}

void decoder::read(std::string& text) {
  text = take(read_number());
}

void decoder::read(large_text& text) {
  if (const auto size = read_number(); size != pieces_follow) {
    text = std::string{take(size)};
    return;
  }
  std::vector<text_piece> pieces;
  read(pieces);
  for (const auto& [before, blob] : pieces) {
    if (blob.digest.size() != (blob.size > 0 ? blob_digest_bytes : 0))
      throw unreadable_row{"a stored record names a blob wrongly"};
    if (blob.size > 0)
      named.push_back(blob);
  }
  text = large_text{std::move(pieces)};
}

void decoder::read(duration& span) {
  duration::rep count = 0;
  read(count);
  span = duration{count};
}

void decoder::read(instant& time) {
  duration since_epoch{};
  read(since_epoch);
  time = instant{since_epoch};
}

} // namespace reeve
