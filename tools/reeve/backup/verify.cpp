#include "runtime/backup/blob_entries.hpp"
#include "runtime/backup/inspection.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/base/text.hpp"
#include "tools/reeve/backup/access.hpp"

#include <fmt/core.h>

namespace reeve::cli {
namespace {

struct verdict {
  std::string subject;
  inspection_report found;
  bool had_key = true;
  json::object view; ///< What only a backup has.
  std::vector<row> facts;
};

/// A key that lies in the default folder may well be another server's.
std::optional<vault> key_for(const invocation& cli, const serve_options& settings,
                             const archive::head& about) {
  auto sealer = find_vault(settings);
  const bool was_named = !settings.master_key.empty() || !cli.options.data.empty();
  if (!was_named && (!sealer || sealer->key_name() != about.key_name))
    return std::nullopt;
  return need(std::move(sealer));
}

verdict verify_backup(const invocation& cli, const serve_options& settings,
                      const std::string& file) {
  archive::tally counted;
  std::optional<vault> sealer;
  std::optional<inspection> rows;
  read_archive(file, [&](const archive::entry& next) {
    counted.count(next);
    if (const auto* about = std::get_if<archive::head>(&next)) {
      sealer = key_for(cli, settings, *about);
      expect_readable(*about, sealer ? &*sealer : nullptr);
      rows.emplace(sealer ? &*sealer : nullptr, about->taken_at);
    }
    rows->take(next);
  });
  warn_of_left_out(counted);
  const auto taken_at = format_time(counted.about.taken_at);
  const auto key_name = to_hex(counted.about.key_name);
  auto view = to_view(counted);
  view.insert({{"taken_at", taken_at}, {"master_key_name", key_name}});
  return {file == "-" ? "The backup" : file,
          rows->finish(),
          sealer.has_value(),
          std::move(view),
          {{"Taken", to_the_second(taken_at) + ", by Reeve " + counted.about.release},
           {"Master key", key_name},
           {"Files", with_commas(counted.files)}}};
}

verdict verify_store(const serve_options& settings) {
  const bool is_embedded = settings.store.empty();
  const auto sealer = is_embedded ? key_of_stopped_store(settings) : need(find_vault(settings));
  const auto source =
      is_embedded ? open_stopped_store(settings, sealer) : need(open_store(settings, sealer));
  inspection rows{&sealer,
                  std::chrono::time_point_cast<duration>(std::chrono::system_clock::now())};
  source->dump([&](std::string_view key, std::string_view value,
                   instant expires_at) { rows.take(key, value, expires_at); },
               archive::blob_packer([&](const archive::entry& next) { rows.take(next); }));
  return {"The store in " + (is_embedded ? settings.data.string() : "PostgreSQL"), rows.finish()};
}

json::object to_view(const verdict& given) {
  const auto& found = given.found;
  auto view = given.view;
  view.insert({{"sound", found.problem_count == 0},
               {"rows", found.rows},
               {"blobs", found.blobs},
               {"workspaces", found.workspaces},
               {"automations", found.automations},
               {"runs", found.runs},
               {"unfinished_runs", found.unfinished_runs},
               {"sealed_values", found.sealed_values},
               {"sealed_values_opened", given.had_key},
               {"problem_count", found.problem_count}});
  auto& problems = view["problems"].emplace_array();
  for (const auto& problem : found.first_problems)
    problems.emplace_back(to_valid_utf8(problem));
  auto& faults = view["faults"].emplace_array();
  for (const auto& flaw : found.faults)
    faults.emplace_back(to_valid_utf8(flaw));
  return view;
}

std::string describe(const verdict& given) {
  const auto& found = given.found;
  auto facts = given.facts;
  facts.insert(
      facts.end(),
      {{"Rows", with_commas(found.rows)},
       {"Blobs", with_commas(found.blobs)},
       {"Workspaces", with_commas(found.workspaces)},
       {"Automations", with_commas(found.automations)},
       {"Runs",
        with_commas(found.runs) + ", " + with_commas(found.unfinished_runs) + " unfinished"},
       {"Sealed values",
        with_commas(found.sealed_values) +
            (given.had_key ? "" : ", NOT opened: give the master key as REEVE_MASTER_KEY")}});
  std::string text;
  for (const auto& line : table_lines(std::move(facts)))
    text += line + '\n';
  for (const auto& flaw : found.faults)
    text += "No longer validates: " + one_line(flaw) + '\n';
  if (found.problem_count == 0)
    return fmt::format("{}\n{} is sound.", text, given.subject);
  text += fmt::format("\n{} has {}:", given.subject, count_of(found.problem_count, "problem"));
  for (const auto& problem : found.first_problems)
    text += "\n  " + one_line(problem);
  const auto more = found.problem_count - found.first_problems.size();
  return more == 0 ? text : fmt::format("{}\n  and {} more", text, with_commas(more));
}

} // namespace

exit_code verify_data(invocation& cli, const backup_options& options) {
  return guarded(cli, options.file, [&] {
    const auto settings = find_settings(cli, options.where);
    auto given =
        options.file.empty() ? verify_store(settings) : verify_backup(cli, settings, options.file);
    if (given.found.workspaces == 0)
      given.found.add_problem("it holds no workspace, so no server has ever run on it");
    cli.say(to_view(given), describe(given));
    return given.found.problem_count == 0 ? exit_code::ok : exit_code::failed;
  });
}

} // namespace reeve::cli
