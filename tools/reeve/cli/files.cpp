#include "tools/reeve/cli/commands.hpp"

#include <fmt/core.h>

#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <iostream>
#include <system_error>

namespace reeve::cli {

exit_code upload_file(invocation& cli, const std::string& file) {
  const auto value = cli.api.upload_file(file);
  if (!value)
    return cli.fail(value.error());
  return cli.finish(*value, to_json(*value));
}

exit_code download_file(invocation& cli, const download_options& options) {
  const bool is_printed = options.output.empty();
  if (is_printed && ::isatty(STDOUT_FILENO) != 0)
    return cli.fail({exit_code::usage, "a file is not shown on a terminal; save it with -o PATH"});
  // A download that breaks off must not take the place of a whole file.
  const auto draft = options.output + ".part";
  std::ofstream saved;
  if (!is_printed)
    saved.open(draft, std::ios::binary);
  auto& out = is_printed ? std::cout : saved;
  auto problem = !out ? std::nullopt
                      : cli.api.download(resource_path("files", options.id),
                                         [&out](std::string_view bytes) { out << bytes; });
  std::error_code error;
  if (!out.flush())
    error.assign(errno, std::generic_category());
  else if (!is_printed && !problem)
    std::filesystem::rename(draft, options.output, error);
  if (error)
    problem = failure{exit_code::failed, "cannot write the file: " + error.message()};
  if (problem && !is_printed)
    std::filesystem::remove(draft, error);
  return problem ? cli.fail(*problem) : exit_code::ok;
}

} // namespace reeve::cli
