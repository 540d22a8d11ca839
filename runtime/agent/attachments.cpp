#include "runtime/agent/attachments.hpp"

#include "runtime/agent/conversation.hpp"
#include "runtime/agent/pdf_pages.hpp"
#include "runtime/agent/window.hpp"
#include "runtime/base/text.hpp"
#include "runtime/formats/charset.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

/// Providers scale a large image down. Of a page they take both its text and its picture.
constexpr std::uint64_t tokens_for_image = 1600;
constexpr std::uint64_t tokens_for_page = 2000;
/// For a PDF whose pages cannot be counted.
constexpr std::size_t usual_page_bytes = 50'000;
constexpr std::size_t most_bytes_before_pdf = 1024;
constexpr std::string_view pdf_type = "application/pdf";

/// Of the four formats that all three APIs take. Empty for any other.
std::string_view image_type_of(std::string_view bytes) {
  if (bytes.starts_with("\x89PNG\r\n\x1a\n"))
    return "image/png";
  if (bytes.starts_with("\xff\xd8\xff"))
    return "image/jpeg";
  if (bytes.starts_with("GIF87a") || bytes.starts_with("GIF89a"))
    return "image/gif";
  if (bytes.starts_with("RIFF") && bytes.size() >= 12 && bytes.substr(8, 4) == "WEBP")
    return "image/webp";
  return {};
}

bool has_pdf_header(std::string_view bytes, std::string_view label) {
  const auto header = bytes.substr(0, most_bytes_before_pdf).find("%PDF-");
  return header == 0 || (header != std::string_view::npos && label == pdf_type);
}

} // namespace

result<std::string> attached_text(const stored_file& file, std::string_view bytes) {
  const auto type = media_type::parse(file.content_type);
  auto text =
      is_utf8_charset(type.charset()) ? from_saved_text(bytes) : to_utf8(bytes, type.charset());
  if (text && (!is_valid_utf8(*text) || text->find('\0') != std::string::npos))
    return fault{"a model takes PNG, JPEG, GIF and WebP images, PDFs, and text in UTF-8 or its "
                 "declared charset; `parse` reads spreadsheets, and text in another `encoding`"};
  return text;
}

result<attached_file> to_attachment(stored_file file, std::string_view bytes) {
  using kind = attached_file::kind;
  const auto label = media_type::parse(file.content_type).name;
  if (const auto type = image_type_of(bytes); !type.empty())
    return attached_file{std::move(file), kind::image, std::string{type}, tokens_for_image};
  if (has_pdf_header(bytes, label)) {
    const auto counted = count_pdf_pages(bytes);
    const auto pages = counted > 0 ? counted : bytes.size() / usual_page_bytes + 1;
    return attached_file{std::move(file), kind::pdf, std::string{pdf_type},
                         pages * tokens_for_page};
  }
  // Such as the error page that a service sent in its place.
  if (label == pdf_type || (label.starts_with("image/") && label != "image/svg+xml"))
    return fault{"its bytes are neither a PDF nor a PNG, JPEG, GIF or WebP image"};
  const auto text = attached_text(file, bytes);
  if (!text)
    return text.error();
  const auto tokens = fence(*text).size() / bytes_per_token + 1;
  return attached_file{std::move(file), kind::text, {}, tokens};
}

std::string list_attachments(std::span<const attached_file> files) {
  json::array listed;
  for (const auto& one : files) {
    auto value = to_value(one.file);
    value.get_object().erase("sha256");
    listed.push_back(std::move(value));
  }
  return fence(to_json(listed));
}

} // namespace reeve
