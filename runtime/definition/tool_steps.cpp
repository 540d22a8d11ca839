// How steps use connectors and the sandbox: `action`, `shell` and an agent's `tools`.

#include "runtime/base/headers.hpp"
#include "runtime/base/text.hpp"
#include "runtime/definition/request_parts.hpp"
#include "runtime/definition/resource.hpp"
#include "runtime/definition/sections.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

namespace reeve::reading {
namespace {

value_template read_arguments(const field& source, const visibility& sees) {
  if (!source)
    return *value_template::parse(json::object{});
  auto& given = source.value();
  if (is_text(given))
    given = std::string{trim(given.get_string())};
  if (!given.is_object() && !(is_text(given) && given.get_string().starts_with("{{")))
    source.refuse_type("an object of the tool's arguments, or a template that gives one");
  return read_value_template(source, sees);
}

/// Other double braces are left alone, since commands have their own uses for them.
std::string read_command(const field& source) {
  static const RE2 ours{R"((\{\{\s*(?:stimulus|trigger|run|steps|item|index|secrets))"
                        R"((?:(?:[.\[]|\s*\|)[^{}]*)?\s*\}\}))"};
  static const RE2 doubtful{R"((\{\{\s*[A-Za-z_][\w.-]*\s*\}\}))"};
  auto command = source.filled_text().value_or("");
  if (std::string found; RE2::PartialMatch(command, ours, &found))
    source.refuse(fmt::format("`run` takes no templates, so that data can never become a command; "
                              "give {} a name under `env`, and write \"$NAME\" here",
                              quote(found)));
  else if (RE2::PartialMatch(command, doubtful, &found))
    source.warn(fmt::format("{} is not filled in, since `run` takes no templates; pass data "
                            "through `env`",
                            quote(found)));
  if (command.find('\0') != std::string::npos)
    source.refuse("a command cannot hold a NUL character");
  return command;
}

std::optional<text_template> read_variable(std::string_view name, const field& source,
                                           visibility sees) {
  sees.secrets = secret_use::allowed;
  lower_header_names(source);
  const auto text = read_scalar_text(source);
  auto value = text ? parse_template(source, *text, sees) : std::nullopt;
  if (value && looks_secret(name) && !text->empty() && value->holes().empty())
    source.warn("this looks like a credential, and anyone who can read the automation can see it; "
                "store it with `reeve secret set NAME` and write {{ secrets.NAME }}");
  return value;
}

} // namespace

action_step read_action(object_reader& keys, const visibility& sees) {
  action_step action;
  const auto tool = keys.require("tool");
  if (const auto name = tool.text(); name && check_tool_name(tool, *name))
    action.tool = *name;
  action.connector = read_connector_name(keys.require("connector"), action.tool);
  action.arguments = read_arguments(keys.get("with"), sees);
  for (const std::string_view key : {"args", "arguments"})
    keys.misplaced(key, "is called `with`");
  return action;
}

shell_step read_shell(object_reader& keys, const visibility& sees) {
  shell_step shell;
  shell.command = read_command(keys.require("run"));
  for (const auto& [name, variable] : environment_members(keys.get("env")))
    if (auto value = read_variable(name, variable, sees))
      shell.environment.emplace_back(name, *std::move(value));
  const auto input = keys.get("stdin");
  if (input && !input.value().is_structured())
    input.take_as_written();
  shell.input = read_value_template(input, sees);
  return shell;
}

std::vector<tool_grant> read_tool_grants(const field& source) {
  std::vector<tool_grant> grants;
  for (const auto& entry : source.one_or_many()) {
    const auto names = read_tool_name(entry);
    if (!names)
      continue;
    const auto& [connector, tool] = *names;
    if (connector != sandbox_name)
      entry.refer_to(reference::kind::connector, connector, tool);
    else if (!tool.empty())
      entry.refuse("the sandbox is given whole; write `sandbox`");
    grants.push_back({connector, tool});
  }
  return grants;
}

} // namespace reeve::reading
