#include "tools/cli/context.hpp"

#include <fmt/core.h>

namespace reeve::cli {

void note_warnings(const json::value& reply) {
  for (const auto& warning : elements(reply, "warnings")) {
    const auto path = shown(warning, "path");
    note(fmt::format("warning: {}{}{}", path, path.empty() ? "" : ": ", shown(warning, "message")));
  }
}

std::string context::command(std::string_view arguments) const {
  auto line = fmt::format("{} {}", program_name(), arguments);
  if (!options.url.empty())
    line += " --url " + shell_word(options.url);
  if (!options.data.empty())
    line += " --data " + shell_word(options.data);
  if (!options.ca_cert.empty())
    line += " --ca-cert " + shell_word(options.ca_cert);
  return line;
}

exit_code context::fail(const failure& problem) const {
  if (options.json)
    print_json(problem.problem.is_null() ? json::value(json::object{{"detail", problem.message}})
                                         : problem.problem);
  note("reeve: " + problem.message);
  return problem.code;
}

void context::say(const json::value& answer, std::string_view sentence) const {
  if (options.json)
    print_json(answer);
  else
    print(sentence);
}

exit_code context::finish(const json::value& answer, std::string_view sentence) const {
  say(answer, sentence);
  return exit_code::ok;
}

exit_code context::print_list(const std::string& path, std::size_t limit,
                              const table_layout& layout) {
  const auto list = api.list(path, limit);
  if (!list)
    return fail(list.error());
  const auto& items = elements(*list, "items");
  if (options.json || items.empty())
    return finish(*list, layout.when_empty);
  std::vector<row> rows{layout.heading};
  for (const auto& item : items)
    rows.push_back(layout.cells(item));
  print_table(std::move(rows));
  if (!field(*list, "next_cursor").is_null())
    note(fmt::format("These are the newest {}. Raise --limit to see more.", items.size()));
  return exit_code::ok;
}

} // namespace reeve::cli
