#include "runtime/base/text.hpp"
#include "tools/reeve/cli/commands.hpp"

#include <fmt/core.h>

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace reeve::cli {
namespace {

std::string library_route(std::string_view path) {
  std::string route = "/v1/library";
  for (const auto segment : split(path, '/'))
    route += '/' + percent_encode(segment);
  return route;
}

} // namespace

exit_code list_files(invocation& cli, const std::string& prefix) {
  const auto cells = [](const json::value& file) -> row {
    return {shown(file, "path"), shown(file, "size"), from_now(text_member(file, "updated_at"))};
  };
  return cli.print_list(with_query("/v1/library", "prefix", prefix), 0,
                        {{"PATH", "BYTES", "UPDATED"},
                         cells,
                         "No files. Add one with: " + cli.command("library put FILE")});
}

exit_code get_file(invocation& cli, const std::string& path) {
  const auto bytes = cli.api.download(library_route(path));
  if (!bytes)
    return cli.fail(bytes.error());
  if (::isatty(STDOUT_FILENO) != 0)
    print_piece(*bytes);
  else if (std::fwrite(bytes->data(), 1, bytes->size(), stdout) != bytes->size() ||
           std::fflush(stdout) != 0)
    return cli.fail(
        {exit_code::failed, "cannot write the file: " + std::generic_category().message(errno)});
  return exit_code::ok;
}

exit_code put_file(invocation& cli, const upload_options& options) {
  auto path = options.path;
  if (path.empty() || path.ends_with('/')) {
    if (options.file == "-")
      return cli.fail({exit_code::usage, "standard input has no name, so give a PATH for it"});
    path += std::filesystem::path{options.file}.filename().string();
  }
  auto bytes = read_input(options.file);
  if (!bytes)
    return cli.fail(bytes.error());
  const auto saved = cli.api.upload(library_route(path), *std::move(bytes));
  if (!saved)
    return cli.fail(saved.error());
  return cli.finish(*saved, fmt::format("file {} saved ({} bytes)", shown(*saved, "path"),
                                        shown(*saved, "size")));
}

exit_code delete_file(invocation& cli, const std::string& path) {
  const auto response = cli.api.send("DELETE", library_route(path), nullptr);
  if (!response)
    return cli.fail(response.error());
  return cli.finish(json::object{{"path", to_valid_utf8(path)}, {"result", "deleted"}},
                    fmt::format("file {} deleted", path));
}

} // namespace reeve::cli
