#include "actors/sandbox/packing.hpp"
#include "runtime/backup/blob_entries.hpp"
#include "tools/reeve/backup/access.hpp"
#include "tools/reeve/backup/retirement.hpp"
#include "tools/reeve/backup/store_filler.hpp"

#include <fmt/core.h>

namespace reeve::cli {
namespace {

namespace fs = std::filesystem;

void expect_no(const std::optional<fault>& problem, exit_code code = exit_code::failed) {
  if (problem)
    throw failure{code, problem->message};
}

exit_code report(const invocation& cli, const serve_options& settings,
                 const archive::tally& counted) {
  warn_of_left_out(counted);
  auto serve = fmt::format("{} serve --data {} --store URL", program_name(),
                           shell_word(settings.data.string()));
  if (!settings.files.empty())
    serve += " --files " + shell_word(settings.files.string());
  return cli.finish(
      to_view(counted),
      fmt::format("Copied {} for PostgreSQL. The old store is kept, but no longer served.\n"
                  "Start the server with:\n  {}\n"
                  "Further nodes need the same master key, as REEVE_MASTER_KEY.",
                  describe(counted), serve));
}

exit_code migrate(const invocation& cli, const serve_options& settings) {
  if (settings.store.empty())
    throw failure{exit_code::usage, "name the new store with --store postgres://..."};
  const auto sealer = key_of_stopped_store(settings);
  const auto source = open_stopped_store(settings, sealer);
  expect_no(why_unservable(*source));
  expect_own(files_folder(settings));
  const auto target = need(open_store(settings, sealer), exit_code::failed);
  // Only a migration that was cut off at its very end may copy a retired store again.
  if (!why_unservable(*target))
    expect_no(why_retired(settings.data));

  const auto old_files = fs::weakly_canonical(settings.data / "sandbox");
  const auto new_files = fs::weakly_canonical(files_folder(settings));
  const bool moves_files = old_files != new_files && holds_files(old_files);
  store_filler filler{*target, moves_files ? new_files : "", store_filler::source::stopped_store};
  archive::tally counted;
  const auto take = [&](archive::entry&& next) {
    counted.count(next);
    filler.take(std::move(next));
  };
  source->dump(
      [&](std::string_view key, std::string_view value, instant expires_at) {
        take(archive::stored_row{std::string{key}, std::string{value}, expires_at});
      },
      archive::blob_packer(take));
  if (moves_files)
    pack_files(old_files, take);
  // In this order, there is no moment at which both stores could be served.
  filler.flush();
  expect_no(retire_store(settings.data));
  filler.finish();
  return report(cli, settings, counted);
}

} // namespace

exit_code migrate_store(invocation& cli, const backup_options& options) {
  return guarded(cli, "the old store",
                 [&] { return migrate(cli, find_settings(cli, options.where)); });
}

} // namespace reeve::cli
