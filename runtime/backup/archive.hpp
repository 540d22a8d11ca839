#pragma once

#include "runtime/rows/codec.hpp"

#include <functional>
#include <variant>

/// A backup's bytes; docs/backup.md has the layout. The order of `entry` is part of it.
namespace reeve::archive {

inline constexpr std::string_view magic = "REEVEBAK";

struct head {
  std::uint64_t store_version = 0;
  std::string key_name;
  instant taken_at;
  std::string release;

  static auto fields(auto& self) {
    return std::tie(self.store_version, self.key_name, self.taken_at, self.release);
  }
};

struct stored_row {
  std::string key;
  std::string value;
  instant expires_at = never;

  static auto fields(auto& self) { return std::tie(self.key, self.value, self.expires_at); }
};

/// Opens a folder. The entries up to its `folder_end` are inside it, so no entry holds a path.
struct folder {
  std::string name;
  std::uint32_t mode = 0;

  static auto fields(auto& self) { return std::tie(self.name, self.mode); }
};

struct folder_end {
  static auto fields(auto& /*self*/) { return std::tie(); }
};

/// Begins a file, whose pieces follow. Any range that no piece covers is filled with zeros.
struct file {
  std::string name;
  std::uint32_t mode = 0;
  std::int64_t modified = 0; ///< Seconds since 1970.
  std::uint64_t size = 0;

  static auto fields(auto& self) {
    return std::tie(self.name, self.mode, self.modified, self.size);
  }
};

struct piece {
  std::uint64_t offset = 0;
  std::string bytes;

  static auto fields(auto& self) { return std::tie(self.offset, self.bytes); }
};

struct link {
  std::string name;
  std::string target;

  static auto fields(auto& self) { return std::tie(self.name, self.target); }
};

/// A file or folder that the server may not read, or a blob that is missing or damaged.
struct left_out {
  std::string path;
  std::string why;

  static auto fields(auto& self) { return std::tie(self.path, self.why); }
};

struct end {
  static auto fields(auto& /*self*/) { return std::tie(); }
};

/// Begins a blob, whose pieces follow in order. Blobs come after all rows.
struct blob {
  std::string digest;
  std::uint64_t size = 0;

  static auto fields(auto& self) { return std::tie(self.digest, self.size); }
};

struct blob_piece {
  std::string bytes;

  static auto fields(auto& self) { return std::tie(self.bytes); }
};

using entry = std::variant<head, stored_row, folder, folder_end, file, piece, link, left_out, end,
                           blob, blob_piece>;
using sink = std::function<void(entry&&)>;

/// Says what is wrong with an archive. The message is written to follow the archive's name.
class unusable : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// Holds one block at a time. The first entry must be a `head`, and the last an `end`.
class writer {
public:
  explicit writer(std::function<void(std::string)> send);
  void add(const entry& next);

private:
  void send_block();

  std::function<void(std::string)> send_;
  std::string opening_;
  std::string last_digest_;
  encoder block_;
};

/// Passes on an entry only after verifying its block's checksum. Both methods throw `unusable`.
class reader {
public:
  explicit reader(sink take) : take_(std::move(take)) {}
  void feed(std::string_view bytes);
  /// Tells the reader that the input has ended.
  void finish() const;

private:
  bool read_opening();
  bool read_block();
  void read_entries(std::string_view block);

  sink take_;
  std::string unread_;
  std::string last_digest_; ///< Empty until the opening is read.
  std::uint64_t position_ = 0;
  bool has_head_ = false;
  bool has_end_ = false;
};

/// Counts what an archive holds as its entries go by.
struct tally {
  head about;
  std::uint64_t rows = 0;
  std::uint64_t blobs = 0;
  std::uint64_t files = 0;
  std::uint64_t left_out_count = 0;
  std::vector<left_out> first_left_out;

  void count(const entry& next);
};

} // namespace reeve::archive
