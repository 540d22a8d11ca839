#include "runtime/base/text.hpp"
#include "tools/reeve/cli/check_report.hpp"
#include "tools/reeve/cli/commands.hpp"
#include "tools/reeve/cli/cross_checks.hpp"
#include "tools/reeve/cli/sources.hpp"
#include "tools/reeve/cli/timetable.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

namespace reeve::cli {
namespace {

constexpr std::string_view example = R"yaml(# Greets whoever calls its webhook, once you approve.
name: hello
title: Hello
run_title: 'Hello, {{ stimulus.name | default("world") }}'
stimulus:
  type: webhook
steps:
  # Templates read the request's body as `stimulus`.
  - id: draft
    set: 'Hello, {{ stimulus.name | default("world") }}!'

  # The run stops before this step until someone decides, even across a restart.
  - id: greet
    approval:
      message: 'Say "{{ steps.draft.output }}"?'
    set: '{{ steps.draft.output }}'
)yaml";

/// What a PUT did to one document, or would do.
struct change {
  const source* item = nullptr;
  std::string previous_version; ///< Empty if the resource is new.
  json::value view;

  [[nodiscard]] std::string_view verb() const {
    if (previous_version.empty())
      return "created";
    return previous_version == shown(view, "version") ? "unchanged" : "updated";
  }
};

std::string path_of(const source& item) {
  return resource_path(item.kind + 's', item.name);
}

/// The server is sent JSON, so its line numbers are not the file's.
diagnostics with_file_lines(const source& item, const json::array& reported) {
  diagnostics located;
  for (const auto& entry : reported) {
    const auto path = shown(entry, "path");
    located.push_back({path, shown(entry, "message"), item.content.line_of(path)});
  }
  return located;
}

json::object diagnostic_json(const diagnostic& found) {
  return {{"path", found.path},
          {"message", found.message},
          {"line", found.line > 0 ? json::value(found.line) : json::value()}};
}

json::object source_json(const source& item, const diagnostics& warnings) {
  json::array listed;
  for (const auto& warning : warnings)
    listed.emplace_back(diagnostic_json(warning));
  return {{"kind", item.kind}, {"name", item.name}, {"file", item.file}, {"warnings", listed}};
}

void note_warnings_in(const source& item, const diagnostics& warnings) {
  for (const auto& warning : warnings)
    note("warning: " + describe_diagnostic(item.file, warning));
}

exit_code report_faults(const invocation& cli, const std::vector<file_fault>& faults,
                        std::string_view consequence) {
  json::array errors;
  for (const auto& [file, found] : faults) {
    note(describe_diagnostic(file, found));
    auto error = diagnostic_json(found);
    error["file"] = file;
    errors.emplace_back(std::move(error));
  }
  const auto summary =
      fmt::format("{} fault{}{}", faults.size(), faults.size() == 1 ? "" : "s", consequence);
  return cli.fail(
      {exit_code::usage, summary, json::object{{"detail", summary}, {"errors", errors}}});
}

/// Asks the server what each document would change, and adds what it refuses to `set.faults`.
attempt<std::vector<change>> plan(invocation& cli, source_set& set) {
  std::vector<change> changes;
  for (const auto& item : set.sources) {
    auto trial = cli.api.send("PUT", path_of(item) + "?dry_run=true", &item.content.value);
    if (!trial) {
      const auto faults = with_file_lines(item, elements(trial.error().problem, "errors"));
      if (faults.empty() && !trial.error().problem.is_null())
        note(fmt::format("Stopped at {} {} in {}; nothing was applied.", item.kind, item.name,
                         item.file));
      if (faults.empty())
        return trial.error();
      for (const auto& found : faults)
        set.faults.push_back({item.file, found});
      continue;
    }
    change planned{.item = &item, .view = std::move(trial->body)};
    if (trial->status != 201) {
      const auto current = cli.api.get(path_of(item));
      if (!current)
        return current.error();
      planned.previous_version = shown(*current, "version");
    }
    changes.push_back(std::move(planned));
  }
  return changes;
}

/// The phrases with which the server warns that what this document defines is missing.
std::vector<std::string> warnings_resolved_by(const change& planned) {
  const auto& name = planned.item->name;
  if (planned.item->kind == "secret" || planned.item->kind == "variable")
    return {fmt::format("there is no {} {};", planned.item->kind, name)};
  std::vector lacks{fmt::format("there is no {} \"{}\"", planned.item->kind, name)};
  if (planned.item->kind != "connector")
    return lacks;
  lacks.push_back(fmt::format("has the category \"{}\"", shown(planned.view, "category")));
  for (const auto& tool : elements(planned.view, "tools"))
    lacks.push_back(fmt::format(R"("{}" has no tool "{}")", name, shown(tool, "name")));
  if (!field(planned.view, "signing_secret").is_null())
    lacks.push_back(fmt::format("\"{}\" takes no events", name));
  return lacks;
}

/// Whether the warning is about something that the same files define. A dry run saves nothing, so
/// the server reports that as missing too.
bool is_resolved_by(const std::vector<change>& changes, const diagnostic& warning) {
  for (const auto& planned : changes)
    for (const auto& lack : warnings_resolved_by(planned))
      if (warning.message.find(lack) != std::string::npos)
        return true;
  return false;
}

attempt<source_set> load_all(const apply_options& options) {
  auto places = options.sources;
  places.insert(places.end(), options.more_sources.begin(), options.more_sources.end());
  return load_sources(places);
}

void print_how_it_starts(invocation& cli, const change& done) {
  if (const auto why = why_stopped(cli, done.view); !why.empty())
    print("  " + why);
  else if (const auto times = timetable_of(done.view, 3))
    print("  " + hang(describe_timetable(*times), 2));
  if (field(field(done.view, "stimulus"), "autopilot").is_object())
    print("  See its checks with: " + cli.command("checks " + done.item->name + " --quiet"));
  const auto type = text_member(field(done.view, "stimulus"), "type");
  if (type == "form" || type == "chat")
    if (const auto page = cli.api.get(path_of(*done.item) + "/page"))
      print(fmt::format("  Its {} is at {}", type, shown(*page, "url")));
  if (type != "webhook")
    return;
  if (const auto webhook = cli.api.get(path_of(*done.item) + "/webhook"))
    print("  Call its webhook:\n    " + hang(shown(*webhook, "curl"), 4));
}

void print_change(invocation& cli, const change& done, bool dry_run) {
  const auto verb = done.verb();
  const bool hypothetical = dry_run && verb != "unchanged";
  print(fmt::format("{} {} {}{} (version {})", done.item->kind, done.item->name,
                    hypothetical ? "would be " : "", verb, shown(done.view, "version")));
  if (!dry_run && done.item->kind == "automation")
    print_how_it_starts(cli, done);
  if (const auto url = shown(done.view, "events_url"); !dry_run && !url.empty())
    print("  Have the service send its events to: " + url);
}

} // namespace

exit_code write_example(invocation& cli, const std::string& file) {
  std::FILE* stream = std::fopen(file.c_str(), "wx");
  if (stream == nullptr && errno == EEXIST)
    return cli.fail({exit_code::failed,
                     fmt::format("{} already exists, and was left as it is\nApply it with: {}",
                                 file, cli.command("apply -f " + shell_word(file)))});
  if (stream != nullptr)
    std::fwrite(example.data(), 1, example.size(), stream);
  if (stream == nullptr || std::fclose(stream) != 0)
    return cli.fail({exit_code::failed, fmt::format("cannot write {}: {}", file,
                                                    std::generic_category().message(errno))});
  return cli.finish(json::object{{"file", to_valid_utf8(file)}, {"name", "hello"}},
                    fmt::format("Wrote {}, an automation with a webhook and an approval.\n\n"
                                "Next:\n  {}\n  {}\n  {}",
                                file, cli.command("apply -f " + shell_word(file)),
                                cli.command("run hello"), cli.command("approve")));
}

exit_code validate_files(invocation& cli, const apply_options& options) {
  auto set = load_all(options);
  if (!set)
    return cli.fail(set.error());
  check_names_across(*set);
  if (!set->faults.empty())
    return report_faults(cli, set->faults, "");
  json::array items;
  for (const auto& item : set->sources) {
    items.emplace_back(source_json(item, item.warnings));
    if (cli.options.json)
      continue;
    print(fmt::format("{} {} is valid", item.kind, item.name));
    note_warnings_in(item, item.warnings);
  }
  if (cli.options.json)
    print_json(json::object{{"items", items}});
  return exit_code::ok;
}

exit_code apply_files(invocation& cli, const apply_options& options) {
  constexpr std::string_view untouched = "; nothing was applied";
  auto set = load_all(options);
  if (!set)
    return cli.fail(set.error());
  if (!set->faults.empty())
    return report_faults(cli, set->faults, untouched);
  auto changes = plan(cli, *set);
  if (!changes)
    return cli.fail(changes.error());
  if (!set->faults.empty())
    return report_faults(cli, set->faults, untouched);

  json::array items;
  for (auto& next : *changes) {
    const auto& item = *next.item;
    if (!options.dry_run) {
      auto saved = cli.api.send("PUT", path_of(item), &item.content.value);
      if (!saved) {
        note(fmt::format("Stopped at {} {}, with {} of {} documents applied.", item.kind, item.name,
                         items.size(), changes->size()));
        return cli.fail(saved.error());
      }
      next.view = std::move(saved->body);
    }
    auto warnings = with_file_lines(item, elements(next.view, "warnings"));
    if (options.dry_run)
      std::erase_if(warnings, [&](const diagnostic& one) { return is_resolved_by(*changes, one); });
    auto entry = source_json(item, warnings);
    entry["result"] = next.verb();
    entry["version"] = field(next.view, "version");
    items.emplace_back(std::move(entry));
    if (cli.options.json)
      continue;
    print_change(cli, next, options.dry_run);
    note_warnings_in(item, warnings);
  }
  if (cli.options.json)
    print_json(json::object{{"dry_run", options.dry_run}, {"items", items}});
  return exit_code::ok;
}

} // namespace reeve::cli
