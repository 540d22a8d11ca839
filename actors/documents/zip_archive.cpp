#include "actors/documents/zip_archive.hpp"

#include "runtime/base/limits.hpp"
#include "runtime/base/work.hpp"
#include "runtime/documents/errors.hpp"

#include <zip.h>

namespace reeve::documents {
namespace {

using owned_zip_source = std::unique_ptr<zip_source_t, decltype(&zip_source_free)>;

void check_inflated_size(std::uint64_t bytes) {
  if (bytes > limits::workbook_bytes)
    throw resource_limit{fmt::format("it inflates to more than the limit of {} MB",
                                     limits::workbook_bytes / limits::megabyte)};
}

[[noreturn]] void refuse_archive(zip_error_t* error) {
  if (zip_error_code_zip(error) == ZIP_ER_MEMORY)
    throw std::bad_alloc{};
  refuse("it is damaged or cut off: {}", zip_error_strerror(error));
}

} // namespace

zip_reader::zip_reader(std::string_view bytes) : archive_(nullptr, zip_discard) {
  zip_error_t error;
  zip_error_init(&error);
  auto* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, &error);
  archive_.reset(zip_open_from_source(source, ZIP_RDONLY, &error));
  if (archive_)
    return;
  zip_source_free(source);
  refuse_archive(&error);
}

bool zip_reader::has(const std::string& name) const {
  return zip_name_locate(archive_.get(), name.c_str(), ZIP_FL_NOCASE) >= 0;
}

xml_reader::source zip_reader::open(const std::string& name) {
  zip_stat_t facts;
  if (zip_stat(archive_.get(), name.c_str(), ZIP_FL_NOCASE, &facts) != 0)
    refuse("it is damaged: a part that it names is missing");
  check_inflated_size(facts.size);
  auto* opened = zip_fopen_index(archive_.get(), facts.index, 0);
  if (opened == nullptr)
    refuse_archive(zip_get_error(archive_.get()));
  check_inflated_size(inflated_ += facts.size);
  return [entry = std::shared_ptr<zip_file_t>{opened, zip_fclose},
          left = facts.size](std::span<char> buffer) mutable {
    const auto count = zip_fread(entry.get(), buffer.data(), buffer.size());
    if (count < 0)
      refuse_archive(zip_file_get_error(entry.get()));
    if (static_cast<std::uint64_t>(count) > left)
      refuse("it is damaged: a part of it inflates to more than it says");
    left -= static_cast<std::uint64_t>(count);
    return static_cast<std::size_t>(count);
  };
}

std::string write_zip(std::span<const zip_entry> entries) {
  constexpr std::time_t fixed_time = 946'728'000;
  constexpr std::uint32_t compression_level = 6;
  // In memory, nothing but a lack of it can fail.
  const auto require = [](bool has_worked) {
    if (!has_worked)
      throw std::bad_alloc{};
  };
  const owned_zip_source buffer{zip_source_buffer_create(nullptr, 0, 0, nullptr), zip_source_free};
  auto* archive = zip_open_from_source(buffer.get(), ZIP_TRUNCATE, nullptr);
  require(archive != nullptr);
  zip_source_keep(buffer.get());
  for (const auto& [name, bytes] : entries) {
    const auto added = zip_file_add(archive, name.c_str(),
                                    zip_source_buffer(archive, bytes.data(), bytes.size(), 0), 0);
    const auto index = static_cast<zip_uint64_t>(added);
    require(added >= 0 && zip_file_set_mtime(archive, index, fixed_time, 0) == 0 &&
            zip_set_file_compression(archive, index, ZIP_CM_DEFLATE, compression_level) == 0);
  }
  zip_stat_t facts{};
  require(zip_close(archive) == 0 && zip_source_stat(buffer.get(), &facts) == 0 &&
          zip_source_open(buffer.get()) == 0);
  std::string whole(facts.size, '\0');
  require(zip_source_read(buffer.get(), whole.data(), whole.size()) == std::ssize(whole));
  zip_source_close(buffer.get());
  return whole;
}

} // namespace reeve::documents
