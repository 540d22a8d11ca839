#include "runtime/rows/large_text.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/base/work.hpp"
#include "runtime/rows/large_members.hpp"

#include <algorithm>
#include <numeric>

namespace reeve {
namespace {

constexpr std::size_t least_shared = std::size_t{16} * 1024;
constexpr std::size_t blob_name_bytes = 40;

bool has_blob(const text_piece& piece) {
  return piece.blob.size > 0;
}

void add_text(std::vector<text_piece>& pieces, std::string_view text) {
  if (text.empty())
    return;
  if (pieces.empty() || has_blob(pieces.back()))
    pieces.emplace_back();
  pieces.back().text += text;
}

void add_blob(std::vector<text_piece>& pieces, const blob_id& blob) {
  if (blob.size == 0)
    return;
  if (pieces.empty() || has_blob(pieces.back()))
    pieces.emplace_back();
  pieces.back().blob = blob;
}

} // namespace

large_text::large_text(std::string text) {
  if (text.size() < least_shared) {
    small_ = std::move(text);
    return;
  }
  std::vector<text_piece> whole(1);
  whole.front().text = std::move(text);
  pieces_ = std::make_shared<const std::vector<text_piece>>(std::move(whole));
}

large_text::large_text(std::vector<text_piece> pieces) {
  if (std::ranges::any_of(pieces, has_blob)) {
    pieces_ = std::make_shared<const std::vector<text_piece>>(std::move(pieces));
  } else if (!pieces.empty()) {
    auto text = std::move(pieces.front().text);
    for (const auto& piece : std::span{pieces}.subspan(1))
      text += piece.text;
    *this = large_text{std::move(text)};
  }
}

large_text large_text::join(std::span<const large_text> texts) {
  std::size_t bytes = 0;
  for (const auto& text : texts)
    bytes += text.row_size();
  spend_work(bytes);
  expect_memory(bytes);
  std::vector<text_piece> pieces;
  for (const auto& text : texts) {
    if (!text.has_blobs())
      add_text(pieces, text.head());
    for (const auto& piece : text.pieces()) {
      add_text(pieces, piece.text);
      add_blob(pieces, piece.blob);
    }
  }
  return large_text{std::move(pieces)};
}

std::size_t large_text::size() const {
  if (!pieces_)
    return small_.size();
  return std::transform_reduce(
      pieces_->begin(), pieces_->end(), std::size_t{0}, std::plus{},
      [](const text_piece& piece) { return piece.text.size() + piece.blob.size; });
}

std::size_t large_text::row_size() const {
  if (!has_blobs())
    return head().size();
  return std::transform_reduce(
      pieces_->begin(), pieces_->end(), std::size_t{0}, std::plus{},
      [](const text_piece& piece) { return piece.text.size() + blob_name_bytes; });
}

bool large_text::has_blobs() const {
  return pieces_ && std::ranges::any_of(*pieces_, has_blob);
}

std::string_view large_text::head() const {
  return pieces_ ? pieces_->front().text : small_;
}

std::span<const text_piece> large_text::pieces() const {
  return has_blobs() ? std::span{*pieces_} : std::span<const text_piece>{};
}

large_text large_text::without_first(std::size_t count) const {
  if (!has_blobs())
    return std::string{head().substr(count)};
  auto rest = *pieces_;
  rest.front().text.erase(0, count);
  return large_text{std::move(rest)};
}

std::string large_text::read_start(row_source& from, std::size_t most) const {
  most = std::min(most, size());
  if (most <= head().size())
    return std::string{head().substr(0, most)};
  leave_light_tier();
  expect_memory(most);
  spend_work(most);
  std::string text;
  text.reserve(most);
  for (const auto& piece : *pieces_) {
    text.append(piece.text, 0, most - text.size());
    if (const auto length = std::min<std::uint64_t>(piece.blob.size, most - text.size()))
      from.read_blob(piece.blob, 0, length, text);
  }
  return text;
}

large_text large_text::cut_into_blobs(std::size_t least, new_blobs& made) const {
  const auto is_large = [least](const text_piece& piece) { return piece.text.size() >= least; };
  if (pieces_ ? std::ranges::none_of(*pieces_, is_large) : small_.size() < least)
    return *this;
  leave_light_tier();
  const auto owner =
      pieces_ ? pieces_ : std::make_shared<const std::vector<text_piece>>(1, text_piece{small_});
  std::vector<text_piece> cut;
  for (const auto& piece : *owner) {
    std::string_view rest = piece.text;
    spend_work(rest.size());
    for (const auto member : large_members(piece.text, least)) {
      const auto before = static_cast<std::size_t>(member.data() - rest.data());
      sha256_stream digest;
      work_in_pieces(member, 2, [&digest](std::string_view part) { digest.add(part); });
      const blob_id blob{digest.finish(), member.size()};
      add_text(cut, rest.substr(0, before));
      add_blob(cut, blob);
      made.try_emplace(blob, blob_bytes{member, owner});
      rest.remove_prefix(before + member.size());
    }
    add_text(cut, rest);
    add_blob(cut, piece.blob);
  }
  return large_text{std::move(cut)};
}

bool large_text::operator==(const large_text& other) const {
  return head() == other.head() && std::ranges::equal(pieces(), other.pieces());
}

} // namespace reeve
