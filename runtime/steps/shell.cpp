#include "runtime/steps/shell.hpp"

#include "runtime/base/file_value.hpp"
#include "runtime/base/headers.hpp"
#include "runtime/base/text.hpp"
#include "runtime/definition/request_parts.hpp"
#include "runtime/formats/wording.hpp"
#include "runtime/run/action_pipeline.hpp"
#include "runtime/run/rendering.hpp"
#include "runtime/run/step_endings.hpp"
#include "runtime/steps/shared/results.hpp"
#include "runtime/steps/shared/sandbox_plans.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

namespace reeve {
namespace {

/// Other double braces are left alone, since commands have their own uses for them.
std::string read_command(const reading::field& source) {
  static const RE2 ours{R"((\{\{\s*(?:stimulus|trigger|run|steps|item|index|secrets))"
                        R"((?:(?:[.\[]|\s*\|)[^{}]*)?\s*\}\}))"};
  static const RE2 doubtful{R"((\{\{\s*[A-Za-z_][\w.-]*\s*\}\}))"};
  auto command = source.filled_text().value_or("");
  if (std::string found; RE2::PartialMatch(command, ours, &found))
    source.refuse(fmt::format("`run` takes no templates, so that data can never become a command; "
                              "give {} a name under `env`, and write \"$NAME\" here",
                              reading::quote(found)));
  else if (RE2::PartialMatch(command, doubtful, &found))
    source.warn(fmt::format("{} is not filled in, since `run` takes no templates; pass data "
                            "through `env`",
                            reading::quote(found)));
  if (command.find('\0') != std::string::npos)
    source.refuse("a command cannot hold a NUL character");
  return command;
}

std::optional<text_template> read_variable(std::string_view name, const reading::field& source,
                                           reading::visibility sees) {
  sees.secrets = reading::secret_use::allowed;
  lower_header_names(source);
  const auto text = read_scalar_text(source);
  auto value = text ? parse_template(source, *text, sees) : std::nullopt;
  if (value && looks_secret(name) && !text->empty() && value->holes().empty())
    source.warn("this looks like a credential, and anyone who can read the automation can see it; "
                "store it with `reeve secret set NAME` and write {{ secrets.NAME }}");
  return value;
}

step_kind_ptr read_shell(const reading::field& source, const reading::step_position& at) {
  reading::object_reader keys{source};
  auto shell = std::make_shared<shell_step>();
  shell->command = read_command(keys.require("run"));
  for (const auto& [name, variable] : environment_members(keys.get("env")))
    if (auto value = read_variable(name, variable, at.sees()))
      shell->environment.emplace_back(name, *std::move(value));
  const auto input = keys.get("stdin");
  if (input && !input.value().is_structured())
    input.take_as_written();
  shell->input = read_value_template(input, at.sees());
  shell->files = shell_files::read(keys, at.sees());
  finish_kind(keys);
  return shell;
}

result<header_list> render_environment(const shell_step& shell, const scope& data) {
  header_list environment;
  for (const auto& [name, source] : shell.environment) {
    auto value = source.render_text(data);
    if (!value)
      return value.error();
    environment.emplace_back(name, *std::move(value));
  }
  return environment;
}

std::optional<action> plan_shell(const active_step& step, const shell_step& shell) {
  auto arguments = render_for_call(step, [&](const scope& data) -> result<json::value> {
    const auto named = render_environment(shell, data);
    const auto input = shell.input.render(data);
    if (!named || !input)
      return named ? input.error() : named.error();
    json::object environment;
    for (const auto& [name, value] : *named)
      environment[name] = value;
    json::object given{
        {"command", shell.command}, {"env", std::move(environment)}, {"stdin", *input}};
    if (auto failure = shell.files.render_into(given, data))
      return *std::move(failure);
    return given;
  });
  if (!succeeded(step, arguments))
    return std::nullopt;
  auto real = render_environment(shell, step.data().as(run_scope::view::with_secrets));
  if (!succeeded(step, real))
    return std::nullopt;

  auto planned = plan_command(step, "shell", "shell", arguments->value);
  if (!planned)
    return std::nullopt;
  if (arguments->masked)
    planned->show_arguments_as(*std::move(arguments->masked));
  auto& request = std::get<sandbox_request>(planned->request);
  request.command = shell.command;
  request.environment = *std::move(real);
  if (const auto& input = arguments->value.at("stdin"); !input.is_null() && !is_file(input))
    request.input = to_display(input);
  if (auto failure = add_files(step, arguments->value, request)) {
    step_failed(step, error_cause::step_error, std::move(failure->message));
    return std::nullopt;
  }
  return planned;
}

/// Items and branches share the working directory, so side by side they could get each other's
/// files.
bool must_wait_for_directory(const active_step& step, const shell_step& shell) {
  const auto is_moving_files = [&step](const cursor& at) {
    const auto* other =
        at.step.phase == step_phase::calling ? kind_if<shell_step>(step.run.step_at(at)) : nullptr;
    return other != nullptr && at.step.call.last.in_sandbox && !other->files.empty();
  };
  return !shell.files.empty() && step.run.find_cursor(is_moving_files) != nullptr;
}

} // namespace

const step_reader shell_reader{.key = "shell", .read = read_shell, .target_keys = {"run"}};

step_traits shell_step::traits() const {
  return {.makes_calls = true, .uses_sandbox = true};
}

void shell_step::begin(const active_step& step) const {
  if (must_wait_for_directory(step, *this))
    step.at.step.phase = step_phase::in_line;
  else if (auto planned = plan_shell(step, *this))
    act(step, *std::move(planned));
}

void shell_step::on_result(const active_step& step, const call_outcome& outcome) const {
  receive_result(step, outcome, {});
}

} // namespace reeve
