#include "actors/sandbox/file_copier.hpp"

#include "actors/entropy.hpp"
#include "actors/sandbox/folders.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/formats/file_names.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace reeve {
namespace {

bool is_unchanged(int file, const struct stat& before) {
  struct stat now {};
  return fstat(file, &now) == 0 && now.st_size == before.st_size &&
         now.st_mtim.tv_sec == before.st_mtim.tv_sec &&
         now.st_mtim.tv_nsec == before.st_mtim.tv_nsec;
}

result<written_contents> store_pieces(const file_copier& copier, int file, std::uint64_t size) {
  if (lseek(file, 0, SEEK_SET) != 0)
    return fault{last_error()};
  file_writer writer{copier.store, copier.secrecy};
  while (writer.size() < size) {
    if (auto reason = copier.interruption())
      return *std::move(reason);
    const auto piece =
        read_all(file, std::min<std::uint64_t>(file_piece_bytes, size - writer.size()));
    if (!piece || piece->empty())
      return fault{piece ? "it changed while it was read" : last_error()};
    writer.append(*piece);
  }
  return writer.finish();
}

} // namespace

std::optional<fault> file_copier::to_disk(const file_contents& contents, int file) const {
  try {
    for (std::size_t index = 0; index < contents.piece_count(); ++index) {
      if (auto reason = interruption())
        return reason;
      if (!write_all(file, store.read_piece(contents, index)))
        return fault{last_error()};
    }
  } catch (const std::exception& failure) {
    return fault{failure.what()};
  }
  return std::nullopt;
}

result<written_contents> file_copier::to_store(int file) const {
  struct stat about {};
  if (fstat(file, &about) != 0)
    return fault{last_error()};
  const auto size = static_cast<std::uint64_t>(about.st_size);
  if (size > limits::file_bytes)
    return fault{file_too_large()};
  try {
    auto stored = store_pieces(*this, file, size);
    if (stored && !is_unchanged(file, about))
      return fault{"it changed while it was read"};
    return stored;
  } catch (const std::exception& failure) {
    return fault{failure.what()};
  }
}

result<descriptor> scratch_file(const std::filesystem::path& folder) {
  const auto uploads = sandbox_folders{folder}.uploads;
  if (auto failure = make_private_folder(uploads))
    return *std::move(failure);
  // Shared file systems have no O_TMPFILE.
  const auto path = uploads / to_hex(random_bytes(16));
  descriptor file{open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600)};
  if (!file || unlink(path.c_str()) != 0)
    return fault{last_error()};
  return file;
}

} // namespace reeve
