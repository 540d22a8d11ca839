#pragma once

#include "runtime/rows/row.hpp"

#include <span>

namespace reeve {

/// Some text, and then a blob unless its size is zero.
struct text_piece {
  std::string text;
  blob_id blob;

  bool operator==(const text_piece&) const = default;
  static auto fields(auto& self) { return std::tie(self.text, self.blob); }
};

/// A record's field that may be too large for a row, such as a payload or an output. Storing the
/// record moves the large parts to blobs, and loading it reads none of them. Cheap to copy.
class large_text {
public:
  large_text() = default;
  large_text(std::string text);                                   // NOLINT(*-explicit-*)
  large_text(const char* text) : large_text(std::string{text}) {} // NOLINT(*-explicit-*)
  explicit large_text(std::vector<text_piece> pieces);

  /// The texts one after another. It reads no blob.
  static large_text join(std::span<const large_text> texts);

  [[nodiscard]] bool empty() const { return small_.empty() && !pieces_; }
  [[nodiscard]] std::size_t size() const;
  /// What it takes in a row as it is, roughly.
  [[nodiscard]] std::size_t row_size() const;
  [[nodiscard]] bool has_blobs() const;
  /// The bytes before the first blob; all of them if there is none.
  [[nodiscard]] std::string_view head() const;
  /// Empty unless it has blobs.
  [[nodiscard]] std::span<const text_piece> pieces() const;
  /// Without that many bytes of its `head`.
  [[nodiscard]] large_text without_first(std::size_t count) const;

  [[nodiscard]] std::string read(row_source& from) const { return read_start(from, size()); }
  /// Up to `most` bytes, which may end within a character.
  [[nodiscard]] std::string read_start(row_source& from, std::size_t most) const;
  /// Calls `use` with the whole text, which is not copied if it has no blobs.
  template <class Use>
  auto with_text(row_source& from, Use use) const {
    return has_blobs() ? use(std::string_view{read(from)}) : use(head());
  }

  /// The same text, with its parts of `least` bytes or more in blobs, which it adds to `made`.
  ///
  /// JSON is cut round its large members, so a value is the same blob however it is wrapped. Any
  /// other text keeps its first bytes in its `head`, since they may say what it is.
  [[nodiscard]] large_text cut_into_blobs(std::size_t least, new_blobs& made) const;

  bool operator==(const large_text& other) const;

private:
  std::string small_;
  std::shared_ptr<const std::vector<text_piece>> pieces_; ///< If set, `small_` is empty.
};

} // namespace reeve
