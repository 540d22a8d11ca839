#pragma once

#include <span>
#include <string_view>

/// Files that the build puts into the binary; see tools/cmake/embed.cmake.
namespace reeve {

struct embedded_file {
  std::string_view path;
  std::string_view bytes;
  std::string_view gzipped;
};

/// The web app, by its paths in build/web. Empty if it had not been bundled.
std::span<const embedded_file> web_files();

} // namespace reeve
