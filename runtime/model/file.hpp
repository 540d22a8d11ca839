#pragma once

#include "runtime/base/digest.hpp"
#include "runtime/base/json.hpp"
#include "runtime/base/vault.hpp"
#include "runtime/rows/large_text.hpp"

#include <functional>

/// A file's bytes are a list of blobs, so nothing ever needs more than one of them in memory.
namespace reeve {

inline constexpr std::size_t file_piece_bytes = std::size_t{2} * 1024 * 1024;
inline constexpr std::size_t file_id_entropy_bytes = 20;

struct file_contents {
  std::uint64_t size = 0;
  std::string sha256;     ///< Raw.
  large_text blobs;       ///< It has no text of its own.
  bool is_sealed = false; ///< Each blob is, by itself.

  [[nodiscard]] std::size_t piece_count() const { return blobs.pieces().size(); }
  static auto fields(auto& self) {
    return std::tie(self.size, self.sha256, self.blobs, self.is_sealed);
  }
};

/// Whichever row holds this record keeps the bytes from being swept.
struct stored_file {
  std::string id;
  std::string filename;
  std::string content_type;
  file_contents contents;

  static auto fields(auto& self) {
    return std::tie(self.id, self.filename, self.content_type, self.contents);
  }
};

/// `entropy` has `file_id_entropy_bytes`. Fills in a name or a type that is empty.
stored_file name_file(std::string_view entropy, std::string filename, std::string content_type,
                      file_contents contents);
/// For files that go where hidden values may not.
void drop_sealed(std::vector<stored_file>& files);
/// What templates, scripts and people see of it.
json::value to_value(const stored_file& file);

/// Where files' bytes are read and written. Outside a decision both block, and are safe on any
/// thread. They throw if the store fails, and a write throws `no_room` if the disk is full.
struct file_store {
  row_source* blobs = nullptr;
  const vault* sealer = nullptr;
  std::function<blob_pin(const new_blobs&)> write_blobs;

  /// Up to `file_piece_bytes`.
  [[nodiscard]] std::string read_piece(const file_contents& file, std::size_t index) const;
  [[nodiscard]] std::string read(const file_contents& file) const;
  [[nodiscard]] bool holds_secret(const file_contents& file,
                                  std::function<bool(std::string_view)> finds) const;
};

/// Bytes that are stored, though no row names them yet.
struct written_contents {
  file_contents contents;
  blob_pin pin; ///< Keep it until a row that names them is committed.
};

/// Says which new files are sealed.
struct file_secrecy {
  bool seals_all = false;
  std::function<bool(std::string_view)> holds_secret; ///< Safe on any thread, and may be empty.
};

/// Tests bytes that come in pieces. A secret may begin in one piece and end in the next.
class secret_search {
public:
  explicit secret_search(std::function<bool(std::string_view)> finds) : finds_(std::move(finds)) {}
  bool finds_with(std::string_view piece);

private:
  std::function<bool(std::string_view)> finds_;
  std::string searched_;
};

/// Stores bytes as they come. No piece that holds a secret is stored unsealed.
class file_writer {
public:
  file_writer(file_store store, file_secrecy secrecy)
      : store_(std::move(store)), seals_(secrecy.seals_all),
        search_(std::move(secrecy.holds_secret)) {}

  void append(std::string_view bytes);
  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// Nothing may be appended after this.
  written_contents finish();

private:
  void store_piece();
  text_piece to_blob(std::string piece);

  file_store store_;
  bool seals_;
  secret_search search_;
  std::uint64_t size_ = 0;
  sha256_stream digest_;
  std::string piece_;
  std::vector<text_piece> stored_;
  std::vector<blob_pin> pins_;
};

} // namespace reeve
