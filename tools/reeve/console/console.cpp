#include "runtime/base/text.hpp"
#include "tools/reeve/cli/syntax.hpp"
#include "tools/reeve/console/interruption.hpp"
#include "tools/reeve/console/line_editor.hpp"
#include "tools/reeve/console/survey.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <iostream>

namespace reeve::cli {
namespace {

using namespace std::chrono_literals;
using words = std::vector<std::string>;

constexpr std::array actor_kinds{"automation", "run", "watcher", "workspace", "ledger", "courier"};

/// The first entry describes the console command itself.
std::vector<command_outline> outline() {
  command_line line{{}};
  add_console_commands(line);
  return line.outline();
}

void print_help() {
  const auto all = outline();
  std::vector<row> rows;
  for (const auto& one : std::span{all}.subspan(1))
    rows.push_back({words_in(one.words).back() + one.usage(), one.summary});
  rows.push_back({"help [COMMAND]", "Show this, or a command's options"});
  rows.push_back({"quit", "Leave; so does Ctrl-D"});
  print_table(std::move(rows));
  print("\nAn ACTOR is an id from `actors`, a run's id, automation:NAME, watcher:NAME,\n"
        "workspace:NAME or ledger:NAME. Every command takes --json.");
}

/// Runs one line. Returns nothing if the line asks to leave the console.
std::optional<exit_code> obey_line(const global_options& options, std::string_view line) {
  auto typed = words_in(line);
  typed.erase(std::ranges::find_if(typed, [](const auto& word) { return word.starts_with('#'); }),
              typed.end());
  // Accept a whole `reeve console ...` command, as it is pasted from the manual.
  if (typed.size() > 2 && typed[0].ends_with("reeve") && typed[1] == "console")
    typed.erase(typed.begin(), typed.begin() + 2);
  if (typed.empty())
    return exit_code::ok;
  if (typed.front() == "quit" || typed.front() == "exit" || typed.front() == "q")
    return std::nullopt;
  if (typed == words{"help"} || typed == words{"?"} || typed == words{"--help"}) {
    print_help();
    return exit_code::ok;
  }
  command_line parser{options};
  add_console_commands(parser);
  return parser.run(std::move(typed));
}

void add_listed(words& into, client& api, const std::string& path, std::string_view key,
                const std::string& prefix = {}) {
  if (const auto list = api.get(fmt::format("{}?limit={}", path, most_listed)))
    for (const auto& item : elements(*list, "items"))
      into.push_back(prefix + shown(item, key));
}

words actor_choices(client& api, std::string_view begun) {
  words ids;
  if (begun.starts_with("run_")) {
    add_listed(ids, api, "/v1/runs", "id");
    return ids;
  }
  add_listed(ids, api, "/v1/admin/actors", "id");
  // The others go by their names, unless such an id is being typed.
  if (begun.find('_') == std::string_view::npos)
    std::erase_if(ids, [](const std::string& id) {
      return !id.starts_with("run:") && !id.starts_with("courier:");
    });
  add_listed(ids, api, "/v1/workspaces", "name", "workspace:");
  add_listed(ids, api, "/v1/automations", "name",
             begun.starts_with("wa") ? "watcher:" : "automation:");
  return ids;
}

words choices_for(const global_options& options, const words& typed) {
  const auto all = outline();
  words found;
  const auto add = [&](const std::vector<choice>& choices) {
    std::ranges::transform(choices, std::back_inserter(found), &choice::word);
    return found;
  };
  if (typed.size() == 1)
    found = {"help", "quit"};
  if (typed.size() == 1 || typed.front() == "help")
    return add(all.front().commands);
  const auto command = std::ranges::find(all, "reeve " + typed.front(), &command_outline::words);
  if (command == all.end())
    return {};
  const auto& before = typed[typed.size() - 2];
  if (typed.back().starts_with('-'))
    return add(command->options);
  if (before == "--kind")
    return {actor_kinds.begin(), actor_kinds.end()};

  client api{options};
  api.gives_up = [end = std::chrono::steady_clock::now() + 2s] {
    return std::chrono::steady_clock::now() > end;
  };
  const auto argument = std::ranges::count(command->valued, before) > 0 ? before : command->usage();
  if (argument == "--node" || argument == " NODE")
    add_listed(found, api, "/v1/admin/nodes", "id");
  return argument == " ACTOR" ? actor_choices(api, typed.back()) : found;
}

exit_code talk(invocation& cli) {
  const auto nodes = cli.api.get("/v1/admin/nodes");
  if (!nodes)
    return cli.fail(nodes.error());
  print(fmt::format("Reeve has {}. Try top, tree or help. Tab completes, and Ctrl-D leaves.",
                    count_of(elements(*nodes, "items").size(), "node")));
  const auto state = state_folder();
  line_editor editor{"reeve> ", state.empty() ? state : state / "console-history",
                     [&](const words& typed) { return choices_for(cli.options, typed); }};
  while (const auto line = editor.read()) {
    if (!line->empty() && line->find("--key") == std::string::npos)
      editor.remember(*line);
    const interruption ctrl_c;
    if (!obey_line(cli.options, *line))
      break;
    if (interruption::came())
      print("");
  }
  return exit_code::ok;
}

/// Stops at the first failure, since the next line may depend on it.
exit_code follow_script(invocation& cli) {
  for (std::string line; std::getline(std::cin, line);) {
    const auto code = obey_line(cli.options, without_byte_order_mark(line));
    if (code != exit_code::ok)
      return code.value_or(exit_code::ok);
  }
  return exit_code::ok;
}

} // namespace

exit_code open_console(invocation& cli) {
  return isatty(STDIN_FILENO) != 0 ? talk(cli) : follow_script(cli);
}

} // namespace reeve::cli
