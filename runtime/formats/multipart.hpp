#pragma once

#include "runtime/base/result.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace reeve {

/// What the headers say of one field of a `multipart/form-data` body.
struct part_head {
  std::string name;
  std::optional<std::string> filename;
  std::string content_type;
};

/// Splits a multipart body that comes in pieces, and holds little more than one of them.
class multipart_reader {
public:
  class listener {
  public:
    virtual ~listener() = default;
    virtual void begin_part(part_head head) = 0;
    virtual void take_content(std::string_view bytes) = 0;
    /// False to be told of no further part.
    virtual bool end_part() = 0;
  };

  /// `to` must outlive the reader.
  multipart_reader(std::string_view boundary, listener& to);

  /// After a fault, neither may be called again.
  [[nodiscard]] std::optional<fault> feed(std::string_view bytes);
  [[nodiscard]] std::optional<fault> finish();

private:
  enum class stage { preamble, head, content, closed };

  std::optional<fault> split_pending(bool is_last);
  std::optional<fault> take(std::string_view bytes);
  std::optional<fault> end_head();
  std::optional<fault> end_part();

  std::string marker_;
  listener* to_;
  stage stage_ = stage::preamble;
  std::string pending_;     ///< It may be the start of a delimiter.
  bool starts_line_ = true; ///< Of `pending_`.
  std::vector<std::string> head_lines_;
};

struct form_part {
  part_head head;
  std::string content;
};

/// Stops reading once it has `max_parts`.
result<std::vector<form_part>> split_multipart(std::string_view body, std::string_view boundary,
                                               std::size_t max_parts);

} // namespace reeve
