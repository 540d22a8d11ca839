#include "storage/blob_folder.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/rows/named_blobs.hpp"

#include <boost/algorithm/hex.hpp>
#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <set>
#include <system_error>

namespace reeve {
namespace {

namespace fs = std::filesystem;

using open_file = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

constexpr const char* drafts_name = "drafts";

void check_write(std::error_code error) {
  if (error.value() == ENOSPC || error.value() == EDQUOT || error.value() == EFBIG)
    fail_for_lack_of_room();
  if (error)
    throw std::system_error{error, "a blob cannot be written"};
}

void check_write(bool is_done) {
  if (!is_done)
    check_write({errno, std::generic_category()});
}

void make_folders(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  check_write(error);
}

void sync_folder(const fs::path& folder) {
  const std::unique_ptr<DIR, int (*)(DIR*)> opened{::opendir(folder.c_str()), ::closedir};
  check_write(opened && ::fsync(::dirfd(opened.get())) == 0);
}

/// Whoever made these subfolders and their files may not have synced them yet, or may have crashed.
void sync_names(const fs::path& root, const std::set<fs::path>& subfolders) {
  for (const auto& subfolder : subfolders)
    sync_folder(subfolder);
  sync_folder(root);
  sync_folder(root / "..");
}

fs::path place_in(const fs::path& root, const std::string& digest) {
  const auto name = to_hex(digest);
  return root / name.substr(0, 2) / name;
}

/// In order. What others have put there, such as `lost+found`, is passed over.
std::set<std::string> hex_names_in(const fs::path& folder, std::size_t length) {
  std::set<std::string> names;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator{folder, absent})
    if (auto name = entry.path().filename().string();
        name.size() == length && name.find_first_not_of("0123456789abcdef") == std::string::npos)
      names.insert(std::move(name));
  return names;
}

class file_draft final : public blob_draft {
public:
  file_draft(fs::path root, fs::path path)
      : root_(std::move(root)), path_(std::move(path)),
        file_(std::fopen(path_.c_str(), "we"), std::fclose) {
    check_write(file_ != nullptr);
  }
  file_draft(const file_draft&) = delete;
  file_draft& operator=(const file_draft&) = delete;
  ~file_draft() override { ::unlink(path_.c_str()); }

  /// A sync of the log waits for whatever the disk has been given, so it is given little at a time.
  /// Only a sync of each step bounds what the disk's own cache holds.
  void append(std::string_view bytes) override {
    constexpr std::size_t step = limits::megabyte / 4;
    for (std::size_t done = 0; done < bytes.size(); done += step) {
      const auto part = bytes.substr(done, step);
      check_write(std::fwrite(part.data(), part.size(), 1, file_.get()) == 1 &&
                  std::fflush(file_.get()) == 0 && ::fdatasync(::fileno(file_.get())) == 0);
    }
  }

  void keep(const blob_id& name) override {
    const auto place = place_in(root_, name.digest);
    make_folders(place.parent_path());
    check_write(std::rename(path_.c_str(), place.c_str()) == 0);
    sync_names(root_, {place.parent_path()});
  }

private:
  fs::path root_;
  fs::path path_;
  open_file file_;
};

} // namespace

void blob_folder::remove_drafts() const {
  std::error_code ignored;
  fs::remove_all(folder_ / drafts_name, ignored);
}

std::vector<blob_id> blob_folder::lacking(std::span<const blob_id> blobs) const {
  std::vector<blob_id> absent;
  std::set<fs::path> subfolders;
  for (const auto& blob : blobs) {
    const auto place = place_in(folder_, blob.digest);
    if (std::error_code ignored; fs::file_size(place, ignored) == blob.size)
      subfolders.insert(place.parent_path());
    else
      absent.push_back(blob);
  }
  if (!subfolders.empty())
    sync_names(folder_, subfolders);
  return absent;
}

std::unique_ptr<blob_draft> blob_folder::draft() {
  make_folders(folder_ / drafts_name);
  return std::make_unique<file_draft>(folder_,
                                      folder_ / drafts_name / std::to_string(++drafts_made_));
}

void blob_folder::read(const blob_id& blob, std::uint64_t offset, std::size_t length,
                       std::string& into) const {
  const open_file file{std::fopen(place_in(folder_, blob.digest).c_str(), "re"), std::fclose};
  if (!file)
    fail_to_read(blob, errno == ENOENT
                           ? "is missing"
                           : "cannot be opened: " + std::generic_category().message(errno));
  const auto start = into.size();
  into.resize(start + length);
  if (::fseeko(file.get(), static_cast<off_t>(offset), SEEK_SET) != 0 ||
      std::fread(&into[start], 1, length, file.get()) != length)
    fail_to_read(blob, "is damaged");
}

std::vector<blob_id> blob_folder::list(const std::string& after, std::size_t most) const {
  const auto last = to_hex(after);
  std::vector<blob_id> blobs;
  for (const auto& subfolder : hex_names_in(folder_, 2)) {
    if (subfolder < last.substr(0, 2))
      continue;
    for (const auto& name : hex_names_in(folder_ / subfolder, 2 * blob_digest_bytes)) {
      if (name <= last || !name.starts_with(subfolder))
        continue;
      std::error_code gone;
      if (const auto size = fs::file_size(folder_ / subfolder / name, gone); !gone)
        blobs.push_back({boost::algorithm::unhex(name), size});
      if (blobs.size() == most)
        return blobs;
    }
  }
  return blobs;
}

bool blob_folder::has(const std::string& digest) const {
  return ::access(place_in(folder_, digest).c_str(), F_OK) == 0 || errno != ENOENT;
}

std::shared_ptr<void> blob_folder::remove(const std::string& digest) const {
  const auto place = place_in(folder_, digest);
  open_file held{std::fopen(place.c_str(), "re"), std::fclose};
  fs::remove(place);
  return held;
}

} // namespace reeve
