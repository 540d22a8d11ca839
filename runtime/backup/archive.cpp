#include "runtime/backup/archive.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/openssl.hpp"
#include "runtime/model/ids.hpp"

#include <fmt/core.h>
#include <zlib.h>

namespace reeve::archive {
namespace {

using openssl::input;
using openssl::output;

constexpr char archive_format = 1;
constexpr std::size_t sizes_bytes = 16;
constexpr std::size_t digest_bytes = 32;
/// A block ends with the entry that takes it past this.
constexpr std::size_t usual_block = limits::megabyte;
constexpr std::size_t largest_block = 1024 * limits::megabyte;
constexpr std::size_t most_named = 20;

std::string deflated(std::string_view plain) {
  auto size = compressBound(plain.size());
  std::string packed(size, '\0');
  if (compress2(output(packed), &size, input(plain), plain.size(), Z_BEST_SPEED) != Z_OK)
    throw std::bad_alloc{};
  packed.resize(size);
  return packed;
}

std::optional<std::string> inflated(std::string_view packed, uLongf size) {
  std::string plain(size, '\0');
  if (uncompress(output(plain), &size, input(packed), packed.size()) != Z_OK ||
      size != plain.size())
    return std::nullopt;
  return plain;
}

/// Each digest includes the one before it, so a missing or reordered block is detected.
std::string next_digest(const std::string& last, std::string_view block) {
  return sha256(last + sha256(block));
}

template <std::size_t Kind = 0>
entry read_entry(std::uint64_t kind, decoder& from) {
  if constexpr (Kind == std::variant_size_v<entry>) {
    throw unusable{"holds something that this Reeve does not know; use a newer Reeve"};
  } else {
    if (kind != Kind)
      return read_entry<Kind + 1>(kind, from);
    std::variant_alternative_t<Kind, entry> found;
    from.read(found);
    return found;
  }
}

} // namespace

writer::writer(std::function<void(std::string)> send)
    : send_(std::move(send)), opening_(std::string{magic} + archive_format),
      last_digest_(sha256(opening_)) {}

void writer::add(const entry& next) {
  block_.write_number(next.index());
  std::visit([this](const auto& record) { block_.write(record); }, next);
  // The head is flushed at once, so that the client sees that the backup has started.
  if (block_.bytes.size() >= usual_block || std::holds_alternative<head>(next) ||
      std::holds_alternative<end>(next))
    send_block();
}

void writer::send_block() {
  const auto plain = std::exchange(block_, {}).bytes;
  const auto packed = deflated(plain);
  std::string block;
  append_number(block, packed.size());
  append_number(block, plain.size());
  block += packed;
  last_digest_ = next_digest(last_digest_, block);
  send_(std::exchange(opening_, {}) + block + last_digest_);
}

void reader::feed(std::string_view bytes) {
  unread_ += bytes;
  if (last_digest_.empty() && !read_opening())
    return;
  while (!has_end_ && read_block()) {
  }
  if (has_end_ && !unread_.empty())
    throw unusable{fmt::format("is damaged: it goes on after its end at byte {}", position_)};
}

void reader::finish() const {
  if (position_ == 0 && unread_.empty())
    throw unusable{"is empty"};
  if (!has_end_)
    throw unusable{fmt::format("is cut short or damaged: it is whole only up to byte {} of {}",
                               position_, position_ + unread_.size())};
}

bool reader::read_opening() {
  if (!magic.starts_with(std::string_view{unread_}.substr(0, magic.size())))
    throw unusable{"is not a Reeve backup"};
  if (unread_.size() <= magic.size())
    return false;
  if (const auto format = unread_[magic.size()]; format != archive_format)
    throw unusable{fmt::format("has format {}, and this Reeve reads {}; use a newer Reeve",
                               static_cast<std::uint8_t>(format), int{archive_format})};
  position_ = magic.size() + 1;
  last_digest_ = sha256(unread_.substr(0, position_));
  unread_.erase(0, position_);
  return true;
}

bool reader::read_block() {
  if (unread_.size() < sizes_bytes)
    return false;
  const auto damage = [this] {
    return unusable{fmt::format("is damaged: the block at byte {} fails its check", position_)};
  };
  const auto packed_size = number_at(unread_, 0);
  const auto plain_size = number_at(unread_, sizes_bytes / 2);
  if (plain_size > largest_block || packed_size > compressBound(plain_size))
    throw damage();
  const auto whole_size = sizes_bytes + packed_size + digest_bytes;
  if (unread_.size() < whole_size)
    return false;
  const auto block = std::string_view{unread_}.substr(0, sizes_bytes + packed_size);
  last_digest_ = next_digest(last_digest_, block);
  if (unread_.compare(block.size(), digest_bytes, last_digest_) != 0)
    throw damage();
  const auto plain = inflated(block.substr(sizes_bytes), plain_size);
  if (!plain)
    throw damage();
  read_entries(*plain);
  unread_.erase(0, whole_size);
  position_ += whole_size;
  return true;
}

void reader::read_entries(std::string_view block) {
  std::vector<entry> entries;
  try {
    for (decoder from{block}; !from.at_end();)
      entries.push_back(read_entry(from.read_number(), from));
  } catch (const unreadable_row& failure) {
    throw unusable{fmt::format("cannot be read at byte {}: {}", position_, failure.what())};
  }
  for (auto& next : entries) {
    if (has_end_ || std::exchange(has_head_, true) == std::holds_alternative<head>(next))
      throw unusable{fmt::format("is damaged: its entries are out of order at byte {}", position_)};
    has_end_ = std::holds_alternative<end>(next);
    take_(std::move(next));
  }
}

void tally::count(const entry& next) {
  if (const auto* first = std::get_if<head>(&next))
    about = *first;
  rows += std::holds_alternative<stored_row>(next) ? 1 : 0;
  blobs += std::holds_alternative<blob>(next) ? 1 : 0;
  files += std::holds_alternative<file>(next) ? 1 : 0;
  if (const auto* lacking = std::get_if<left_out>(&next);
      lacking != nullptr && ++left_out_count <= most_named)
    first_left_out.push_back(*lacking);
}

} // namespace reeve::archive
