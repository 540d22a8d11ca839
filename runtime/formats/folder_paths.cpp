#include "runtime/formats/folder_paths.hpp"

#include "runtime/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

constexpr std::size_t max_file_name_bytes = 255;
constexpr std::size_t max_path_bytes = 1024;
constexpr std::size_t max_path_names = 32;

} // namespace

bool is_file_name(std::string_view name) {
  return !name.empty() && name.size() <= max_file_name_bytes && name != "." && name != ".." &&
         name.find('/') == std::string_view::npos && name.find('\0') == std::string_view::npos;
}

bool is_folder_path(std::string_view path) {
  // U+FFFD stands for any byte of a request that was not UTF-8, so two names would become one.
  if (path.size() > max_path_bytes || !is_valid_utf8(path) ||
      path.find("\uFFFD") != std::string_view::npos)
    return false;
  const auto names = split(path, '/');
  return names.size() <= max_path_names && std::ranges::all_of(names, is_file_name);
}

std::string not_a_folder_path(std::string_view path) {
  return fmt::format("\"{}\" is no path like notes/today.md: at most {} names and {} bytes of "
                     "UTF-8, with no name that is empty, `.`, `..` or over {} bytes",
                     shorten(escape_invalid_utf8(path), 100), max_path_names, max_path_bytes,
                     max_file_name_bytes);
}

} // namespace reeve
