#include "net/clients/spool.hpp"

#include "actors/entropy.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/work.hpp"
#include "runtime/calls/spooled_replies.hpp"
#include "runtime/policy/disk_marks.hpp"

#include <fcntl.h>
#include <openssl/evp.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace reeve {
namespace {

constexpr std::size_t largest_in_memory = limits::megabyte;
constexpr std::size_t bytes_between_disk_checks = limits::megabyte;
constexpr std::size_t most_left_to_page_cache = 64 * limits::megabyte;
/// While the disk is short few calls begin, so replies may take the memory that requests would.
constexpr std::size_t times_more_memory_without_disk = 4;

fault disk_fault() {
  return {std::generic_category().message(errno)};
}

/// AES in counter mode, which is its own inverse. Each key is used for one stream only.
class stream_cipher {
public:
  explicit stream_cipher(const std::string& key) {
    const std::array<unsigned char, 16> counter{};
    if (!context_ ||
        EVP_EncryptInit_ex(context_.get(), EVP_aes_128_ctr(), nullptr,
                           reinterpret_cast<const unsigned char*>(key.data()), counter.data()) != 1)
      throw std::bad_alloc{};
  }

  void apply(std::string& bytes) {
    auto* data = reinterpret_cast<unsigned char*>(bytes.data());
    int length = 0;
    EVP_EncryptUpdate(context_.get(), data, &length, data, static_cast<int>(bytes.size()));
  }

private:
  std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context_{EVP_CIPHER_CTX_new(),
                                                                           &EVP_CIPHER_CTX_free};
};

class folder_spool final : public spool, public std::enable_shared_from_this<folder_spool> {
public:
  explicit folder_spool(spool_options options) : options_(std::move(options)) {}

  ~folder_spool() override {
    close_later(-1);
    closer_.join();
  }

  std::shared_ptr<growing_reply> open() override;
  [[nodiscard]] bool is_memory_short() const override { return options_.is_memory_short(); }

  bool take_memory(std::size_t bytes, std::size_t shares) {
    const bool fits = (in_memory_ += bytes) <= shares * options_.memory_bytes;
    if (!fits)
      give_back_memory(bytes);
    return fits;
  }
  void give_back_memory(std::size_t bytes) { in_memory_ -= bytes; }

  /// The bytes in all files.
  std::atomic<std::size_t> in_files{0};

  /// Negative if it fails.
  [[nodiscard]] int make_file() const {
    auto name = (options_.folder / ".reply-XXXXXX").string();
    const int file = mkostemp(name.data(), O_CLOEXEC);
    if (file >= 0)
      unlink(name.c_str());
    return file;
  }

  /// Closing a large file frees its pages, which takes too long for an actor's or libcurl's thread.
  /// A negative number ends the thread that does it.
  void close_later(int file) {
    const std::lock_guard lock{mutex_};
    to_close_.push_back(file);
    has_work_.notify_one();
  }

private:
  void close_files() {
    for (;;) {
      std::unique_lock lock{mutex_};
      has_work_.wait(lock, [this] { return !to_close_.empty(); });
      const auto files = std::exchange(to_close_, {});
      lock.unlock();
      for (const int file : files) {
        if (file < 0)
          return;
        close(file);
      }
    }
  }

  const spool_options options_;
  std::atomic<std::size_t> in_memory_{0};
  std::mutex mutex_;
  std::condition_variable has_work_;
  std::vector<int> to_close_;
  std::thread closer_{[this] { close_files(); }};
};

class spooled_reply final : public growing_reply {
public:
  explicit spooled_reply(std::shared_ptr<folder_spool> home) : home_(std::move(home)) {}
  spooled_reply(const spooled_reply&) = delete;
  spooled_reply& operator=(const spooled_reply&) = delete;

  ~spooled_reply() override {
    home_->give_back_memory(counted_);
    home_->in_files -= in_file_;
    if (file_ >= 0)
      home_->close_later(file_);
  }

  [[nodiscard]] std::size_t size() const override { return size_; }

  std::optional<fault> append(std::string_view bytes) override {
    size_ += bytes.size();
    if (file_ < 0 && size_ <= largest_in_memory && keep(bytes, 1))
      return std::nullopt;
    if (!unwritable_)
      unwritable_ = write_out(bytes);
    if (!unwritable_ || keep(bytes, times_more_memory_without_disk))
      return std::nullopt;
    return unwritable_;
  }

  [[nodiscard]] std::string read() const override {
    if (file_ < 0)
      return kept_;
    leave_light_tier();
    // Whoever reads it parses it next, so this saves reading it in a tier that is too small.
    expect_memory(3 * size_);
    std::string bytes;
    bytes.reserve(size_);
    read_in_pieces([&bytes](std::string_view piece) { bytes += piece; });
    return bytes;
  }

  void read_in_pieces(const std::function<void(std::string_view)>& take) const override {
    std::optional<stream_cipher> cipher;
    if (file_ >= 0)
      cipher.emplace(key_);
    std::string piece;
    for (std::size_t done = 0; cipher && done < in_file_; done += piece.size()) {
      piece.resize(std::min(in_file_ - done, limits::least_blob_bytes));
      const auto count = pread(file_, piece.data(), piece.size(), static_cast<off_t>(done));
      if (count <= 0)
        throw std::system_error{count < 0 ? errno : EIO, std::generic_category(),
                                "a reply cannot be read back from the data folder"};
      piece.resize(static_cast<std::size_t>(count));
      cipher->apply(piece);
      take(piece);
    }
    take(kept_);
  }

private:
  bool keep(std::string_view bytes, std::size_t shares) {
    // A string that grows may have twice the room that it uses.
    if (!home_->take_memory(2 * bytes.size(), shares))
      return false;
    counted_ += 2 * bytes.size();
    kept_.append(bytes);
    return true;
  }

  /// Replies stop above the mark for large writes, or they would take the room for storing them.
  [[nodiscard]] bool is_disk_short() const {
    struct statvfs disk {};
    return fstatvfs(file_, &disk) == 0 &&
           disk.f_bavail * disk.f_frsize <
               free_space_kept(disk.f_blocks * disk.f_frsize, disk_use::next_step);
  }

  /// The kernel would write gigabytes out all at once, and the store's syncs would wait seconds for
  /// that. So once the files are many, each is written out as it grows.
  void count_written(std::size_t bytes) {
    constexpr std::size_t step = limits::megabyte;
    const auto before = std::exchange(in_file_, in_file_ + bytes);
    const std::size_t in_all = home_->in_files += bytes;
    if (in_all > most_left_to_page_cache && before / step != in_file_ / step)
      sync_file_range(file_, 0, 0, SYNC_FILE_RANGE_WRITE | SYNC_FILE_RANGE_WAIT_AFTER);
  }

  /// Moves what is in memory to the file, and then these bytes. If it fails, neither has moved.
  std::optional<fault> write_out(std::string_view more) {
    if (file_ < 0) {
      file_ = home_->make_file();
      if (file_ < 0)
        return disk_fault();
      key_ = random_bytes(16);
      cipher_.emplace(key_);
    }
    if (size_ >= next_disk_check_) {
      next_disk_check_ = size_ + bytes_between_disk_checks;
      if (is_disk_short())
        return fault{"its disk is nearly full"};
    }
    auto bytes = std::string{kept_}.append(more);
    cipher_->apply(bytes);
    for (std::string_view rest = bytes; !rest.empty();) {
      const auto count = write(file_, rest.data(), rest.size());
      if (count < 0)
        return disk_fault();
      rest.remove_prefix(static_cast<std::size_t>(count));
    }
    count_written(bytes.size());
    std::string{}.swap(kept_);
    home_->give_back_memory(std::exchange(counted_, 0));
    return std::nullopt;
  }

  std::shared_ptr<folder_spool> home_;
  std::size_t size_ = 0;
  std::string kept_; ///< What follows the part that is in the file.
  std::optional<fault> unwritable_;
  std::size_t counted_ = 0;
  std::size_t in_file_ = 0;
  int file_ = -1;
  std::string key_;
  std::optional<stream_cipher> cipher_;
  std::size_t next_disk_check_ = 0;
};

std::shared_ptr<growing_reply> folder_spool::open() {
  return std::make_shared<spooled_reply>(shared_from_this());
}

} // namespace

std::shared_ptr<spool> spool::make(spool_options options) {
  return std::make_shared<folder_spool>(std::move(options));
}

result<http_response, call_failure> with_body(result<http_response, call_failure> outcome) {
  if (!outcome || !outcome->spooled)
    return outcome;
  try {
    auto whole = unspooled(*std::move(outcome));
    if (auto* failure = std::get_if<call_failure>(&whole))
      return std::move(*failure);
    return std::get<http_response>(std::move(whole));
  } catch (const std::system_error& failure) {
    return call_failure{call_failure::kind::lost, failure.what(), true};
  }
}

} // namespace reeve
