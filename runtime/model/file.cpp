#include "runtime/model/file.hpp"

#include "runtime/base/file_value.hpp"
#include "runtime/base/text.hpp"
#include "runtime/base/work.hpp"
#include "runtime/formats/file_names.hpp"
#include "runtime/rows/codec.hpp"

#include <utility>

namespace reeve {

stored_file name_file(std::string_view entropy, std::string filename, std::string content_type,
                      file_contents contents) {
  constexpr std::size_t longest_label = 1024;
  filename = shorten(to_valid_utf8(filename), longest_label);
  content_type = shorten(to_valid_utf8(content_type), longest_label);
  if (content_type.empty())
    content_type = content_type_for(filename);
  if (filename.empty())
    filename = filename_for(content_type);
  return {std::string{file_id_prefix} + to_base32(entropy), std::move(filename),
          std::move(content_type), std::move(contents)};
}

void drop_sealed(std::vector<stored_file>& files) {
  std::erase_if(files, [](const stored_file& file) { return file.contents.is_sealed; });
}

json::value to_value(const stored_file& file) {
  return json::object{{"file_id", file.id},
                      {"filename", file.filename},
                      {"content_type", file.content_type},
                      {"size", static_cast<std::int64_t>(file.contents.size)},
                      {"sha256", to_hex(file.contents.sha256)}};
}

std::string file_store::read_piece(const file_contents& file, std::size_t index) const {
  const auto& blob = file.blobs.pieces()[index].blob;
  leave_light_tier();
  spend_work(blob.size);
  std::string piece;
  blobs->read_blob(blob, 0, blob.size, piece);
  if (!file.is_sealed)
    return piece;
  auto opened = sealer->open(piece);
  if (!opened)
    throw unreadable_row{"a file cannot be opened: " + opened.error().message};
  return *std::move(opened);
}

std::string file_store::read(const file_contents& file) const {
  expect_memory(file.size);
  std::string bytes;
  bytes.reserve(file.size);
  for (std::size_t index = 0; index < file.piece_count(); ++index)
    bytes += read_piece(file, index);
  return bytes;
}

bool file_store::holds_secret(const file_contents& file,
                              std::function<bool(std::string_view)> finds) const {
  secret_search search{std::move(finds)};
  for (std::size_t index = 0; index < file.piece_count(); ++index) {
    begin_step_work();
    if (search.finds_with(read_piece(file, index)))
      return true;
  }
  return false;
}

bool secret_search::finds_with(std::string_view piece) {
  constexpr std::size_t overlap = std::size_t{256} * 1024;
  if (!finds_)
    return false;
  searched_.erase(0, searched_.size() - std::min(searched_.size(), overlap));
  return finds_(searched_.append(piece));
}

void file_writer::append(std::string_view bytes) {
  size_ += bytes.size();
  while (!bytes.empty()) {
    const auto part = bytes.substr(0, file_piece_bytes - piece_.size());
    piece_ += part;
    bytes.remove_prefix(part.size());
    if (piece_.size() == file_piece_bytes)
      store_piece();
  }
}

void file_writer::store_piece() {
  leave_light_tier();
  spend_work(2 * piece_.size());
  digest_.add(piece_);
  if (!seals_ && search_.finds_with(piece_)) {
    seals_ = true;
    const file_contents so_far{.blobs = large_text{stored_}};
    for (std::size_t index = 0; index < stored_.size(); ++index)
      stored_[index] = to_blob(store_.read_piece(so_far, index));
  }
  stored_.push_back(to_blob(std::exchange(piece_, {})));
}

text_piece file_writer::to_blob(std::string piece) {
  const auto bytes =
      std::make_shared<const std::string>(seals_ ? store_.sealer->seal(piece) : std::move(piece));
  const blob_id blob{sha256(*bytes), bytes->size()};
  pins_.push_back(store_.write_blobs({{blob, {*bytes, bytes}}}));
  return {.blob = blob};
}

written_contents file_writer::finish() {
  if (!piece_.empty())
    store_piece();
  return {{size_, digest_.finish(), large_text{std::move(stored_)}, seals_},
          std::make_shared<std::vector<blob_pin>>(std::move(pins_))};
}

} // namespace reeve
