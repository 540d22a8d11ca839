#include "runtime/formats/multipart.hpp"

#include "runtime/base/text.hpp"
#include "runtime/base/work.hpp"
#include "runtime/formats/charset.hpp"
#include "runtime/formats/file_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace reeve {
namespace {

constexpr std::size_t max_part_headers = 32;
constexpr std::size_t max_part_header_bytes = std::size_t{64} * 1024;
/// Of the spaces that may follow a boundary on its line.
constexpr std::size_t max_padding = 1024;

/// Where the next line that is `marker`, or that closes the body with it, begins.
std::optional<std::size_t> find_delimiter(std::string_view text, std::string_view marker,
                                          bool starts_line) {
  // Unlike `string_view::find`, memmem takes linear time on any input.
  for (std::size_t from = 0; from < text.size();) {
    const void* hit = memmem(text.data() + from, text.size() - from, marker.data(), marker.size());
    if (hit == nullptr)
      break;
    const auto at = static_cast<std::size_t>(static_cast<const char*>(hit) - text.data());
    from = at + marker.size();
    if (at == 0 ? !starts_line : text[at - 1] != '\n')
      continue;
    const auto rest = text.substr(from, max_padding + 1);
    const auto padding = rest.substr(0, rest.find('\n'));
    if (rest.starts_with("--") || (padding.size() <= max_padding && trim(padding).empty()))
      return at;
  }
  return std::nullopt;
}

/// The line break before a delimiter belongs to the delimiter.
std::string_view without_last_line_break(std::string_view text) {
  if (text.ends_with('\n'))
    text.remove_suffix(text.ends_with("\r\n") ? 2 : 1);
  return text;
}

class part_collector final : public multipart_reader::listener {
public:
  explicit part_collector(std::size_t most) : most_(most) {}

  void begin_part(part_head head) override { parts.push_back({std::move(head)}); }
  void take_content(std::string_view bytes) override { parts.back().content += bytes; }
  bool end_part() override { return parts.size() < most_; }

  std::vector<form_part> parts;

private:
  std::size_t most_;
};

} // namespace

multipart_reader::multipart_reader(std::string_view boundary, listener& to)
    : marker_(boundary.empty() ? "" : fmt::format("--{}", boundary)), to_(&to) {}

std::optional<fault> multipart_reader::feed(std::string_view bytes) {
  if (marker_.empty())
    return fault{"its Content-Type names no boundary; let the client set that header"};
  std::optional<fault> wrong;
  work_in_pieces(bytes, 1, [&](std::string_view piece) {
    if (wrong || stage_ == stage::closed)
      return;
    pending_ += piece;
    wrong = split_pending(false);
  });
  return wrong;
}

std::optional<fault> multipart_reader::finish() {
  if (auto wrong = marker_.empty() ? feed({}) : split_pending(true))
    return wrong;
  if (stage_ == stage::preamble)
    return fault{"the boundary that its Content-Type names is not in it"};
  if (stage_ != stage::closed)
    return fault{"it ends before its closing boundary"};
  return std::nullopt;
}

std::optional<fault> multipart_reader::split_pending(bool is_last) {
  // A delimiter's line, with the break before it, is never longer than this.
  const auto undecided = is_last ? 0 : marker_.size() + max_padding + 4;
  std::string_view rest = pending_;
  while (stage_ != stage::closed) {
    const auto at = find_delimiter(rest, marker_, starts_line_);
    if (!at || *at + undecided > rest.size())
      break;
    if (auto wrong = take(without_last_line_break(rest.substr(0, *at))))
      return wrong;
    if (auto wrong = end_part())
      return wrong;
    rest.remove_prefix(*at + marker_.size());
    if (rest.starts_with("--"))
      stage_ = stage::closed;
    rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
    starts_line_ = true;
  }
  const auto content = rest.substr(0, rest.size() - std::min(rest.size(), undecided + 2));
  if (!is_last && !content.empty()) {
    if (auto wrong = take(content))
      return wrong;
    starts_line_ = false;
    rest.remove_prefix(content.size());
  }
  pending_.erase(0, pending_.size() - rest.size());
  return std::nullopt;
}

std::optional<fault> multipart_reader::take(std::string_view bytes) {
  while (stage_ == stage::head && !bytes.empty()) {
    const auto end = bytes.find('\n');
    auto& line = head_lines_.back().append(bytes.substr(0, end));
    if (line.size() > max_part_header_bytes)
      return fault{"a part has a header of more than 64 KB"};
    if (end == std::string_view::npos)
      return std::nullopt;
    bytes.remove_prefix(end + 1);
    if (trim(line).empty()) {
      if (auto wrong = end_head())
        return wrong;
    } else if (head_lines_.size() > max_part_headers) {
      return fault{fmt::format("a part has more than {} headers", max_part_headers)};
    } else {
      head_lines_.emplace_back();
    }
  }
  if (stage_ == stage::content)
    to_->take_content(bytes);
  return std::nullopt;
}

std::optional<fault> multipart_reader::end_head() {
  part_head head;
  media_type disposition;
  for (const auto& whole : head_lines_) {
    const auto line = trim(whole);
    const auto name = line.substr(0, line.find(':'));
    const auto value = trim(line.substr(std::min(name.size() + 1, line.size())));
    if (equals_ignoring_case(name, "content-disposition"))
      disposition = media_type::parse(value);
    else if (equals_ignoring_case(name, "content-type"))
      head.content_type = value;
  }
  const auto name = find_header(disposition.parameters, "name");
  if (!name)
    return fault{"a part has no name in its Content-Disposition"};
  head.name = *name;
  head.filename = filename_in(disposition);
  stage_ = stage::content;
  to_->begin_part(std::move(head));
  return std::nullopt;
}

std::optional<fault> multipart_reader::end_part() {
  if (stage_ == stage::head)
    if (auto wrong = end_head())
      return wrong;
  stage_ = stage_ == stage::preamble || to_->end_part() ? stage::head : stage::closed;
  head_lines_.assign(1, {});
  return std::nullopt;
}

result<std::vector<form_part>> split_multipart(std::string_view body, std::string_view boundary,
                                               std::size_t max_parts) {
  part_collector found{max_parts};
  multipart_reader reader{boundary, found};
  if (auto wrong = reader.feed(body))
    return *std::move(wrong);
  if (auto wrong = reader.finish())
    return *std::move(wrong);
  return std::move(found.parts);
}

} // namespace reeve
