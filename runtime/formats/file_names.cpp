#include "runtime/formats/file_names.hpp"

#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"
#include "runtime/formats/url.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace reeve {
namespace {

struct known_extension {
  std::string_view extension;
  std::string_view content_type;
};

constexpr auto known_extensions = std::to_array<known_extension>({
    {".csv", "text/csv"},
    {".docx", "application/vnd.openxmlformats-officedocument.wordprocessingml.document"},
    {".eml", "message/rfc822"},
    {".gif", "image/gif"},
    {".gz", "application/gzip"},
    {".html", "text/html"},
    {".ics", "text/calendar"},
    {".jpg", "image/jpeg"},
    {".jpeg", "image/jpeg"},
    {".json", "application/json"},
    {".md", "text/markdown"},
    {".mp3", "audio/mpeg"},
    {".mp4", "video/mp4"},
    {".ogg", "audio/ogg"},
    {".pdf", "application/pdf"},
    {".png", "image/png"},
    {".pptx", "application/vnd.openxmlformats-officedocument.presentationml.presentation"},
    {".svg", "image/svg+xml"},
    {".tsv", "text/tab-separated-values"},
    {".txt", "text/plain"},
    {".wav", "audio/wav"},
    {".webp", "image/webp"},
    {".xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"},
    {".xml", "application/xml"},
    {".zip", "application/zip"},
});

} // namespace

std::string content_type_for(std::string_view filename) {
  const auto name = to_lower(filename);
  const auto* found = std::ranges::find_if(
      known_extensions, [&name](const auto& known) { return name.ends_with(known.extension); });
  return std::string{found != known_extensions.end() ? found->content_type : unknown_content_type};
}

std::string filename_for(std::string_view content_type) {
  const auto type = to_lower(trim(content_type.substr(0, content_type.find(';'))));
  const auto* found = std::ranges::find(known_extensions, type, &known_extension::content_type);
  return fmt::format("file{}", found != known_extensions.end() ? found->extension : "");
}

std::optional<std::string> filename_in(const media_type& disposition) {
  // As `UTF-8'de'Gr%C3%B6%C3%9Fe.pdf`.
  if (const auto coded = find_header(disposition.parameters, "filename*"))
    if (const auto parts = split(*coded, '\''); parts.size() >= 3)
      if (auto name = to_utf8(percent_decode(coded->substr(parts[0].size() + parts[1].size() + 2)),
                              parts[0]))
        return *std::move(name);
  const auto plain = find_header(disposition.parameters, "filename");
  return plain ? std::optional{std::string{*plain}} : std::nullopt;
}

std::string file_too_large() {
  return fmt::format("a file may have {} MB at most", limits::file_bytes / limits::megabyte);
}

std::string attachment_header(std::string_view filename) {
  std::string in_ascii{filename};
  std::ranges::replace_if(
      in_ascii, [](char c) { return c < ' ' || c > '~' || c == '"' || c == '\\' || c == '%'; },
      '_');
  return fmt::format("attachment; filename=\"{}\"; filename*=UTF-8''{}", in_ascii,
                     percent_encode(filename));
}

} // namespace reeve
