#include "runtime/base/text.hpp"
#include "tools/reeve/cli/commands.hpp"

#include <fmt/core.h>

#include <unistd.h>

#include <algorithm>
#include <array>

namespace reeve::cli {
namespace {

struct resource_kind {
  std::string_view singular;
  std::string_view collection;
  bool deletable = false;
};

constexpr std::array<resource_kind, 10> resource_kinds{{{"automation", "automations", true},
                                                        {"model", "models", true},
                                                        {"connector", "connectors", true},
                                                        {"subscription", "subscriptions", true},
                                                        {"secret", "secrets", true},
                                                        {"variable", "variables", true},
                                                        {"thread", "threads", true},
                                                        {"run", "runs"},
                                                        {"approval", "approvals"},
                                                        {"delivery", "deliveries"}}};

attempt<resource_kind> find_kind(std::string_view word, bool to_delete) {
  std::vector<std::string_view> names;
  std::string listed;
  for (const auto& kind : resource_kinds) {
    if (to_delete && !kind.deletable)
      continue;
    if (word == kind.singular || word == kind.collection)
      return kind;
    names.push_back(kind.singular);
    listed += fmt::format("{}{}", listed.empty() ? "" : ", ", kind.singular);
  }
  const auto guess = closest_word(word, names);
  return failure{exit_code::usage,
                 fmt::format("the kind is one of {}, not \"{}\"{}", listed, word,
                             guess ? fmt::format("; did you mean \"{}\"?", *guess) : "")};
}

std::string describe_stimulus(const json::value& stimulus) {
  if (const auto& autopilot = field(stimulus, "autopilot"); autopilot.is_object())
    return "watcher" + part(", ", autopilot, "how_often");
  if (const auto cron = shown(stimulus, "cron"); !cron.empty())
    return fmt::format("{} {}", cron, shown(stimulus, "timezone"));
  if (text_member(stimulus, "type") == "poll")
    return "poll every " + shown(stimulus, "every");
  if (const auto period = shown(stimulus, "every") + shown(stimulus, "interval"); !period.empty())
    return "every " + period;
  return shown(stimulus, "type") + part(" of ", stimulus, "connector");
}

bool has_met_goal(const json::value& automation) {
  return text_member(automation, "state") == "goal_met";
}

std::string describe_state(const json::value& automation) {
  if (has_met_goal(automation))
    return "Stopped: goal met";
  const bool is_failing = text_member(field(automation, "last_poll"), "outcome") == "failed";
  return shown(automation, "state") + (is_failing ? ", poll failed" : "");
}

row automation_cells(const json::value& automation) {
  const auto& last = field(automation, "last_run");
  return {shown(automation, "name"),
          describe_state(automation),
          describe_stimulus(field(automation, "stimulus")),
          from_now(text_member(automation, "next_run_at")),
          last.is_null() ? ""
                         : fmt::format("{}, {}", shown(last, "status"),
                                       from_now(text_member(last, "created_at"))),
          shorten(shown(automation, "title"), 50)};
}

attempt<std::string> read_secret_value(const std::string& name, bool may_keep) {
  if (::isatty(STDIN_FILENO) != 0) {
    const auto prompt =
        fmt::format("Value of {}{}: ", one_line(name), may_keep ? " (Enter keeps it)" : "");
    const char* typed = ::getpass(prompt.c_str());
    return typed != nullptr ? typed : "";
  }
  auto value = read_text("-");
  if (value && value->ends_with('\n'))
    value->resize(value->size() - (value->ends_with("\r\n") ? 2 : 1));
  return value;
}

} // namespace

exit_code list_automations(invocation& cli) {
  const auto list = cli.api.list("/v1/automations");
  if (!list)
    return cli.fail(list.error());
  const auto& automations = elements(*list, "items");
  std::vector<row> rows{{"NAME", "STATE", "STIMULUS", "NEXT RUN", "LAST RUN", "TITLE"}};
  std::ranges::transform(automations, std::back_inserter(rows), automation_cells);
  cli.print_rows(*list, std::move(rows),
                 "No automations. Write an example with: " + cli.command("init"));
  for (const auto& automation : automations)
    if (const auto name = shown(automation, "name"); has_met_goal(automation) && !cli.options.json)
      print(
          fmt::format("{} met its goal. Resume it with: {}", name, cli.command("resume " + name)));
  return exit_code::ok;
}

exit_code list_models(invocation& cli) {
  const auto cells = [](const json::value& model) -> row {
    const auto& price = field(model, "price");
    return {shown(model, "name"), shown(model, "model"), shown(model, "base_url"),
            shown(price, "input"), shown(price, "output")};
  };
  return cli.print_list("/v1/models", 0,
                        {{"NAME", "MODEL", "BASE URL", "$/M IN", "$/M OUT"},
                         cells,
                         "No models. Add one by applying a document with `kind: model`."});
}

exit_code list_secrets(invocation& cli) {
  const auto cells = [](const json::value& secret) -> row {
    return {shown(secret, "name"), field(secret, "shared") == true ? "yes" : "no",
            shown(secret, "version"), from_now(text_member(secret, "updated_at"))};
  };
  return cli.print_list("/v1/secrets", 0,
                        {{"NAME", "SHARED", "VERSION", "UPDATED"},
                         cells,
                         "No secrets. Add one with: " + cli.command("secret set NAME")});
}

exit_code list_versions(invocation& cli, const list_options& options) {
  const auto cells = [](const json::value& version) -> row {
    return {shown(version, "version"), shown(version, "created_at"), shown(version, "created_by")};
  };
  return cli.print_list(resource_path("automations", options.automation) + "/versions",
                        options.limit, {{"VERSION", "SAVED", "BY"}, cells, "No versions."});
}

exit_code get_resource(invocation& cli, const resource_name& wanted) {
  const auto& [kind, name] = wanted;
  const auto known = find_kind(kind, false);
  if (!known)
    return cli.fail(known.error());
  const auto view = cli.api.get(resource_path(known->collection, name));
  if (!view)
    return cli.fail(view.error());
  print_json(*view);
  return exit_code::ok;
}

exit_code delete_resource(invocation& cli, const resource_name& wanted) {
  const auto& [kind, name] = wanted;
  const auto known = find_kind(kind, true);
  if (!known)
    return cli.fail(known.error());
  const auto response = cli.api.send("DELETE", resource_path(known->collection, name), nullptr);
  if (!response)
    return cli.fail(response.error());
  return cli.finish(json::object{{"kind", known->singular}, {"name", name}, {"result", "deleted"}},
                    fmt::format("{} {} deleted", known->singular, name));
}

exit_code pause_automation(invocation& cli, const std::string& name) {
  const auto view = cli.api.post(resource_path("automations", name) + "/pause");
  if (!view)
    return cli.fail(view.error());
  return cli.finish(*view, name + " is paused. It starts nothing by itself; runs under way go on.");
}

exit_code resume_automation(invocation& cli, const std::string& name) {
  const auto view = cli.api.post(resource_path("automations", name) + "/resume");
  if (!view)
    return cli.fail(view.error());
  const auto next = from_now(text_member(*view, "next_run_at"));
  const bool watches = field(field(*view, "stimulus"), "autopilot").is_object();
  return cli.finish(
      *view,
      fmt::format(
          "{} is {}.{}", name, shown(*view, "state"),
          next.empty() ? "" : fmt::format(" Its next {} is {}.", watches ? "check" : "run", next)));
}

exit_code set_secret(invocation& cli, const secret_options& options) {
  const auto& [name, shared] = options;
  const auto path = resource_path("secrets", name);
  // This also finds a missing server before anyone types a value.
  const auto current = cli.api.send("GET", path, nullptr);
  if (!current && integer_member(current.error().problem, "status") != 404)
    return cli.fail(current.error());
  const bool may_keep = current && shared.has_value();
  const auto value = read_secret_value(name, may_keep);
  if (!value)
    return cli.fail(value.error());
  if (value->empty() && !may_keep)
    return cli.fail({exit_code::usage, "the value is empty; give it on standard input"});
  if (!is_valid_utf8(*value))
    return cli.fail({exit_code::usage, "the value is not UTF-8 text; encode it, as base64 say"});
  const bool was_shared = current && field(current->body, "shared") == true;
  json::value body = json::object{{"shared", shared.value_or(was_shared)}};
  if (!value->empty())
    body.as_object()["value"] = *value;
  // The body repeats what was read, and somebody may have changed that while the value was typed.
  const auto saved =
      cli.api.send("PUT", path, &body, current ? "If-Match: " + current->etag : "If-None-Match: *");
  if (!saved && integer_member(saved.error().problem, "status") == 412)
    return cli.fail({exit_code::failed,
                     fmt::format("somebody else changed secret {} meanwhile, so nothing was saved; "
                                 "run the command again",
                                 name),
                     saved.error().problem});
  if (!saved)
    return cli.fail(saved.error());
  return cli.finish(
      saved->body,
      fmt::format("secret {} saved (version {}){}{}", name, shown(saved->body, "version"),
                  value->empty() ? " with the value that it had" : "",
                  field(saved->body, "shared") == true ? "; any member's steps may use it" : ""));
}

} // namespace reeve::cli
