#include "tools/reeve/backup/access.hpp"

#include "actors/processes/descriptor.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"
#include "storage/rocksdb_store.hpp"
#include "tools/reeve/cli/serve_settings.hpp"
#include "tools/reeve/server/data_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <pwd.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

namespace reeve::cli {
namespace {

namespace fs = std::filesystem;

serve_options as_embedded(serve_options settings) {
  settings.store.clear();
  return settings;
}

} // namespace

void expect_own(const fs::path& folder) {
  struct stat about {};
  if (geteuid() != 0 || stat(folder.c_str(), &about) != 0 || about.st_uid == 0)
    return;
  const auto* owner = getpwuid(about.st_uid);
  throw failure{
      exit_code::usage,
      fmt::format("{0} belongs to {1}, so run this as that user: sudo -u {1} reeve ...",
                  folder.string(),
                  owner != nullptr ? owner->pw_name : fmt::format("'#{}'", about.st_uid))};
}

exit_code guarded(invocation& cli, const std::string& file,
                  const std::function<exit_code()>& work) {
  std::signal(SIGXFSZ, SIG_IGN);
  spdlog::set_default_logger(spdlog::stderr_logger_mt("backup"));
  spdlog::set_pattern("%l: %v");
  try {
    return work();
  } catch (const failure& problem) {
    return cli.fail(problem);
  } catch (const archive::unusable& problem) {
    return cli.fail({exit_code::failed,
                     fmt::format("{} {}", file == "-" ? "the backup" : file, problem.what())});
  } catch (const std::runtime_error& problem) {
    return cli.fail({exit_code::failed, problem.what()});
  }
}

serve_options find_settings(const invocation& cli, const serve_flags& flags) {
  auto settings = resolve_serve_options(flags, cli.options.data);
  if (!settings)
    throw failure{settings.error()};
  return *std::move(settings);
}

void claim_folder(const serve_options& settings) {
  expect_own(settings.data);
  if (const auto taken = claim_data_folder(settings.data))
    throw failure{exit_code::usage, taken->message};
}

vault key_of_stopped_store(const serve_options& settings) {
  if (!fs::exists(settings.data / "store"))
    throw failure{exit_code::usage,
                  fmt::format("there is no store in {}; name its folder with --data",
                              settings.data.string())};
  return need(find_vault(as_embedded(settings)));
}

std::unique_ptr<store> open_stopped_store(const serve_options& settings, const vault& sealer) {
  claim_folder(settings);
  auto opened = read_rocksdb_store(settings.data / "store", sealer.key_name());
  const auto says = [&](std::string_view words) {
    return !opened && opened.error().message.find(words) != std::string::npos;
  };
  // These phrases, RocksDB's and ours, distinguish a damaged store from a wrong key.
  const bool is_damaged = says("Corruption") || says("it is damaged");
  return need(std::move(opened), is_damaged ? exit_code::failed : exit_code::usage);
}

void read_archive(const std::string& file, const archive::sink& take) {
  const descriptor opened{file == "-" ? dup(STDIN_FILENO)
                                      : open(file.c_str(), O_RDONLY | O_CLOEXEC)};
  archive::reader reader{take};
  for (;;) {
    const auto bytes = opened ? read_all(opened.get(), limits::megabyte) : std::nullopt;
    if (!bytes)
      throw failure{exit_code::usage, fmt::format("cannot read {}: {}", file, last_error())};
    if (bytes->empty())
      return reader.finish();
    reader.feed(*bytes);
  }
}

void expect_readable(const archive::head& about, const vault* sealer) {
  if (about.store_version > store_version)
    throw failure{exit_code::usage, fmt::format("the backup was taken by Reeve {}: {}",
                                                about.release, too_new(about.store_version))};
  if (sealer != nullptr && sealer->key_name() != about.key_name)
    throw failure{exit_code::usage,
                  fmt::format("the backup needs the master key named {}, and the one given is "
                              "named {}; give the right one as REEVE_MASTER_KEY, or put it in "
                              "master.key in the data folder",
                              to_hex(about.key_name), to_hex(sealer->key_name()))};
}

std::string describe(const archive::tally& counted) {
  const auto blobs = counted.blobs > 0 ? ", " + count_of(counted.blobs, "blob") : "";
  return count_of(counted.rows, "row") + blobs + " and " + count_of(counted.files, "file");
}

json::object to_view(const archive::tally& counted) {
  return {{"rows", counted.rows},
          {"blobs", counted.blobs},
          {"files", counted.files},
          {"left_out", counted.left_out_count}};
}

void warn_of_left_out(const archive::tally& counted) {
  for (const auto& [path, why] : counted.first_left_out)
    note(one_line(fmt::format("warning: {} was left out: {}", shorten(path, 300), why)));
  if (const auto more = counted.left_out_count - counted.first_left_out.size(); more > 0)
    note(fmt::format("warning: and so were {} more", with_commas(more)));
}

} // namespace reeve::cli
