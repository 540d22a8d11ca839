#pragma once

#include "runtime/formats/body.hpp"
#include "runtime/formats/charset.hpp"
#include "runtime/formats/multipart.hpp"

/// Reads a form or a multipart body as an object of its fields.
namespace reeve {

result<json::value, body_fault> decode_form(std::string_view bytes, std::string_view charset,
                                            bool always_lists);

/// A part with a file name becomes a file, and so does any other that is not text.
class multipart_fields final : private multipart_reader::listener {
public:
  /// `files` is as for `decode_body`. The fields that are no files may have `most_text_bytes` in
  /// all. A file that is text has that as its `text` too, as long as it fits in what is left.
  multipart_fields(media_type type, bool always_lists, file_sink* files,
                   std::size_t most_text_bytes);

  [[nodiscard]] std::optional<body_fault> feed(std::string_view bytes);
  result<json::value, body_fault> finish();

private:
  void begin_part(part_head head) override;
  void take_content(std::string_view bytes) override;
  bool end_part() override;
  result<json::value, body_fault> value_of_field();
  result<json::value, body_fault> value_of_file();
  [[nodiscard]] std::optional<body_fault> first_fault(const std::optional<fault>& of_reader) const;

  media_type type_;
  bool always_lists_;
  file_sink* files_;
  std::size_t text_bytes_left_;
  multipart_reader reader_;
  json::object fields_;
  std::size_t parts_ = 0;
  std::optional<body_fault> fault_;

  // Of the part that is being read.
  part_head head_;
  std::uint64_t size_ = 0;
  std::string content_; ///< Shorter than `size_` if that is too much to keep.
};

} // namespace reeve
