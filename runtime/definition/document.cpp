#include "runtime/definition/document.hpp"

#include "runtime/base/text.hpp"
#include "runtime/definition/source_text.hpp"
#include "runtime/formats/charset.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

constexpr std::size_t max_located_path = 400;
constexpr std::size_t max_located_paths = 50'000;

diagnostics unreadable(std::string_view message, int line = 0) {
  return {{"", std::string{message}, line}};
}

int line_number_at(std::string_view text, const char* place) {
  return 1 + static_cast<int>(std::count(text.begin(), place, '\n'));
}

/// Every line break becomes LF. Files that were joined have a byte-order mark at each one's start.
std::string with_plain_lines(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    text = without_byte_order_mark(text);
    const auto line = text.substr(0, text.find_first_of("\r\n"));
    plain += line;
    text.remove_prefix(line.size());
    if (!text.empty()) {
      plain += '\n';
      text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
    }
  }
  return plain;
}

/// YAML and JSON both forbid these, but yaml-cpp takes some of them for the end of the text.
bool is_control(unsigned char byte) {
  return byte < ' ' && byte != '\n' && byte != '\t';
}

/// The text as the parsers need it, whatever an editor or a shell made of it.
result<std::string, diagnostics> decode(std::string_view bytes) {
  constexpr std::string_view not_utf8 = "the text is not UTF-8; save the file as UTF-8";
  const auto converted = from_saved_text(bytes);
  if (!converted)
    return unreadable(not_utf8);
  auto plain = with_plain_lines(*converted);
  const std::string_view text = plain;
  if (!is_valid_utf8(text))
    return unreadable(not_utf8,
                      line_number_at(text, std::ranges::mismatch(text, to_valid_utf8(text)).in1));
  if (const auto* odd = std::ranges::find_if(text, is_control); odd != text.end())
    return unreadable(
        fmt::format(R"(this line holds a control character; remove it, or write it in )"
                    R"(double quotes as \u{:04x})",
                    int{*odd}),
        line_number_at(text, odd));
  return plain;
}

/// yaml-cpp may hold every token of a document at once, so its size is checked beforehand.
bool has_oversized_document(std::string_view text) {
  constexpr std::string_view marker = "\n---";
  std::size_t start = 0;
  for (auto at = text.find(marker); at != std::string_view::npos; at = text.find(marker, at + 1)) {
    if (!trim(text.substr(at + marker.size(), 1)).empty())
      continue;
    if (at - start > limits::definition_bytes)
      return true;
    start = at;
  }
  return text.size() - start > limits::definition_bytes;
}

} // namespace

int document::line_of(std::string_view path) const {
  while (!lines.empty()) {
    if (const auto found = lines.find(path); found != lines.end())
      return found->second;
    if (path.empty())
      break;
    const auto last = path.find_last_of(".[");
    path = path.substr(0, last == std::string_view::npos ? 0 : last);
  }
  return 0;
}

result<std::vector<document>, diagnostics> read_documents(std::string_view text) {
  const auto decoded = decode(text);
  if (!decoded)
    return decoded.error();
  text = *decoded;
  if (has_oversized_document(text))
    return unreadable(reading::too_large_message);
  if (text.size() > reading::max_text_bytes)
    return unreadable(reading::too_much_text_message);

  // yaml-cpp misreads some JSON, such as surrogate pairs, so what is JSON is read as JSON.
  auto parsed = parse_json(text);
  if (!parsed || !parsed->is_structured())
    return reading::read_yaml(text);
  auto located = reading::locate_json(text, *std::move(parsed));
  if (!located)
    return located.error();
  std::vector<document> documents;
  documents.push_back(*std::move(located));
  return documents;
}

namespace reading {

void note_line(document& target, const std::string& path, int line) {
  if (path.size() <= max_located_path && target.lines.size() < max_located_paths)
    target.lines.emplace(path, line);
}

std::string duplicate_key_message(std::string_view key, int first_line) {
  return fmt::format("the key `{}` is given twice, first on line {}; keep one",
                     shorten(key, max_key_in_path), first_line);
}

} // namespace reading
} // namespace reeve
