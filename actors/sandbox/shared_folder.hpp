#pragma once

#include "actors/processes/descriptor.hpp"
#include "actors/sandbox/folders.hpp"
#include "runtime/base/time.hpp"

#include <cstdint>
#include <functional>
#include <vector>

namespace reeve {

struct folder_error {
  enum class kind : std::uint8_t {
    bad_path,
    not_found,
    conflict, ///< A link, a folder or a special file is where the path needs something else.
    too_large,
    failed, ///< For example, the disk is full.
  };

  kind what = kind::failed;
  std::string message;
};

struct listed_file {
  std::string path;
  std::uint64_t size = 0;
  instant modified;
};

struct folder_page {
  std::vector<listed_file> files;
  bool has_more = false; ///< The last file's path is the next page's `after`.
};

/// A Library or a working directory, as the server uses it. Sandboxes may change it at any moment,
/// and no link that they make is followed. Paths are relative, as in `notes/today.md`. Every method
/// blocks on the disk, and is safe on any thread.
class shared_folder {
public:
  template <class T>
  using outcome = result<T, folder_error>;
  /// Writes a new file's bytes to that descriptor.
  using filler = std::function<std::optional<fault>(int)>;

  /// `folder` is that of `sandbox_options`, and `name` is `sandbox_request::library`.
  static shared_folder library(const std::filesystem::path& folder, std::string name);
  static shared_folder of(const std::filesystem::path& folder, const working_directory& directory);

  /// Regular files at any depth whose paths begin with `prefix` and sort after `after`, in order.
  [[nodiscard]] outcome<folder_page> list(std::string_view prefix, std::string_view after,
                                          std::size_t limit) const;
  /// Everything in a folder, in order; a folder's name ends in a slash. The empty path is the top.
  [[nodiscard]] outcome<std::vector<std::string>> names_in(std::string_view path) const;
  /// A regular file, for reading.
  [[nodiscard]] outcome<descriptor> open_file(std::string_view path) const;
  [[nodiscard]] outcome<std::string> read(std::string_view path, std::size_t max_bytes) const;
  /// Creates missing folders. Readers see the old file or the new one, which is on the disk when
  /// this returns. The result says whether the path was new.
  [[nodiscard]] outcome<bool> write(std::string_view path, std::string_view content) const;
  [[nodiscard]] outcome<bool> write(std::string_view path, const filler& fill) const;
  /// Erases a file, a link or an empty folder.
  [[nodiscard]] std::optional<folder_error> erase(std::string_view path) const;

private:
  struct place;
  shared_folder(std::filesystem::path parent, std::string name, std::filesystem::path uploads,
                std::string_view title)
      : parent_(std::move(parent)), name_(std::move(name)), uploads_(std::move(uploads)),
        title_(title) {}

  /// Converts `errno` to an error about `path`.
  [[nodiscard]] folder_error error_at(std::string_view path) const;
  [[nodiscard]] outcome<place> locate(std::string_view path, bool makes_folders) const;

  std::filesystem::path parent_;
  std::string name_;
  std::filesystem::path uploads_;
  std::string_view title_; ///< For messages.
};

} // namespace reeve
