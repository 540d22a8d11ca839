// Variables, an automation's state, and the keys of its `once_by`.

#include "runtime/base/text.hpp"
#include "tools/reeve/cli/commands.hpp"

#include <fmt/core.h>

namespace reeve::cli {
namespace {

constexpr std::size_t longest_cell = 80;

std::string cell_of_value(const json::value& entry) {
  return shorten(to_json(field(entry, "value")), longest_cell);
}

/// What is JSON is taken as that, so `19.90` is a number, and `007` and `EUR` are text.
json::value json_or_text(const std::string& given) {
  auto parsed = parse_json(given);
  return parsed ? *std::move(parsed) : json::value(to_valid_utf8(given));
}

std::string path_of_state(const state_options& options) {
  return resource_path("automations", options.automation) + "/state" +
         (options.key.empty() ? "" : "/" + percent_encode(options.key));
}

} // namespace

exit_code list_variables(invocation& cli) {
  const auto cells = [](const json::value& variable) -> row {
    return {shown(variable, "name"), cell_of_value(variable),
            from_now(text_member(variable, "updated_at"))};
  };
  return cli.print_list("/v1/variables", 0,
                        {{"NAME", "VALUE", "UPDATED"},
                         cells,
                         "No variables. Add one with: " + cli.command("variable set NAME VALUE")});
}

exit_code set_variable(invocation& cli, const variable_options& options) {
  const auto path = resource_path("variables", options.name);
  json::value body = json::object{{"value", json_or_text(options.value)}};
  if (const auto current = cli.api.get(path); current && member(*current, "description") != nullptr)
    body.as_object()["description"] = current->at("description");
  const auto saved = cli.api.send("PUT", path, &body);
  if (!saved)
    return cli.fail(saved.error());
  note_warnings(saved->body);
  return cli.finish(saved->body,
                    fmt::format("variable {} is {}", options.name, cell_of_value(saved->body)));
}

exit_code list_state(invocation& cli, const state_options& options) {
  const auto cells = [](const json::value& entry) -> row {
    return {shown(entry, "key"), cell_of_value(entry), from_now(text_member(entry, "updated_at")),
            from_now(text_member(entry, "expires_at"))};
  };
  return cli.print_list(path_of_state(options), options.limit,
                        {{"KEY", "VALUE", "UPDATED", "EXPIRES"}, cells, "No state."});
}

exit_code get_state(invocation& cli, const state_options& options) {
  const auto entry = cli.api.get(path_of_state(options));
  return entry ? cli.finish(*entry, to_pretty_json(field(*entry, "value")))
               : cli.fail(entry.error());
}

exit_code set_state(invocation& cli, const state_options& options) {
  json::value body = json::object{{"value", json_or_text(options.value)}};
  if (!options.ttl.empty())
    body.as_object()["ttl"] = to_valid_utf8(options.ttl);
  const auto saved = cli.api.send("PUT", path_of_state(options), &body);
  if (!saved)
    return cli.fail(saved.error());
  return cli.finish(saved->body,
                    fmt::format("{} is {}", shown(saved->body, "key"), cell_of_value(saved->body)));
}

exit_code delete_state(invocation& cli, const state_options& options) {
  if (const auto deleted = cli.api.send("DELETE", path_of_state(options), nullptr); !deleted)
    return cli.fail(deleted.error());
  const auto key = to_valid_utf8(options.key);
  return cli.finish(json::object{{"key", key}, {"result", "deleted"}}, key + " deleted");
}

exit_code list_once_keys(invocation& cli, const once_key_options& options) {
  const auto cells = [](const json::value& entry) -> row {
    return {shown(entry, "step"), shown(entry, "key"), shown(entry, "status"),
            shown(entry, "run_id"), from_now(text_member(entry, "updated_at"))};
  };
  const auto path = resource_path("automations", options.automation) + "/once-keys";
  return cli.print_list(
      with_query(with_query(path, "step", options.step), "status", options.status), options.limit,
      {{"STEP", "KEY", "STATUS", "RUN", "UPDATED"}, cells, "No keys."});
}

exit_code free_once_key(invocation& cli, const once_key_options& options) {
  const auto path =
      fmt::format("{}/once-keys/{}/{}", resource_path("automations", options.automation),
                  percent_encode(options.step), percent_encode(options.key));
  if (const auto freed = cli.api.send("DELETE", path, nullptr); !freed)
    return cli.fail(freed.error());
  const auto key = to_valid_utf8(options.key);
  return cli.finish(json::object{{"key", key}, {"result", "freed"}},
                    key + " is free, so the next run that lists its item does it.");
}

} // namespace reeve::cli
