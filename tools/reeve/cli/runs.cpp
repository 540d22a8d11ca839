#include "runtime/base/text.hpp"
#include "tools/reeve/cli/assignments.hpp"
#include "tools/reeve/cli/commands.hpp"
#include "tools/reeve/cli/run_report.hpp"
#include "tools/reeve/cli/whole_values.hpp"

#include <fmt/core.h>

namespace reeve::cli {
namespace {

attempt<json::value> build_stimulus(invocation& cli, const run_options& options) {
  auto body = read_payload(options.payload);
  if (!body || options.inputs.empty())
    return body;
  if (!body->is_object())
    return failure{exit_code::usage, "--input adds to an object, and the payload is not one"};
  const auto automation = cli.api.get(resource_path("automations", options.automation));
  if (!automation)
    return automation.error();
  const auto& declared = field(field(*automation, "stimulus"), "inputs");
  if (auto problem = add_inputs(cli.api, body->get_object(), options.inputs, declared))
    return *std::move(problem);
  return body;
}

/// Starts a run by posting to `path`, and waits for it or follows it as `how` says.
exit_code launch(invocation& cli, const std::string& path, const json::value& body,
                 const launch_options& how) {
  const auto started =
      cli.api.post(with_previews(with_query(path, "dry_run", how.dry_run ? "true" : "")), body);
  if (!started)
    return cli.fail(started.error());
  const auto id = shown(*started, "id");
  if (how.no_wait)
    return finish_with_run(cli, *started, id);
  return see_through(cli, id, how.follow, print_outcome);
}

exit_code act_in_bulk(invocation& cli, const run_selection& runs, std::string_view action,
                      std::string_view done) {
  if (runs.automation.empty())
    return cli.fail({exit_code::usage,
                     fmt::format("name a run to {}, or many with --automation NAME", action)});
  json::object body{{"automation", to_valid_utf8(runs.automation)}};
  if (!runs.status.empty())
    body["status"] = to_valid_utf8(runs.status);
  const auto response = cli.api.post(fmt::format("/v1/runs/{}", action), body);
  if (!response)
    return cli.fail(response.error());
  const auto count = shown(*response, "count");
  return cli.finish(*response, fmt::format("{} {} run{} of {}", done, count,
                                           count == "1" ? "" : "s", runs.automation));
}

} // namespace

exit_code start_run(invocation& cli, const run_options& options) {
  const auto stimulus = build_stimulus(cli, options);
  if (!stimulus)
    return cli.fail(stimulus.error());
  return launch(cli, resource_path("automations", options.automation) + "/runs", *stimulus,
                options.launch);
}

exit_code list_runs(invocation& cli, const list_options& options) {
  const auto cells = [](const json::value& run) -> row {
    const auto cause = shown(field(run, "error"), "cause");
    const auto status = shown(run, "status");
    const auto warnings = integer_member(run, "warning_count").value_or(0);
    return {
        shown(run, "id"),
        owner_of(run),
        (cause.empty() || cause == status ? status : fmt::format("{} ({})", status, cause)) +
            (warnings > 0 ? ", " + count_of(static_cast<std::uint64_t>(warnings), "warning") : ""),
        from_now(text_member(run, "created_at")),
        dollars(run, "cost_usd"),
        (field(run, "dry_run") == true ? "(dry run) " : "") + shorten(shown(run, "title"), 60)};
  };
  const auto path = with_query("/v1/runs", "automation", options.automation);
  return cli.print_list(
      with_query(path, "status", options.status), options.limit,
      {{"RUN", "AUTOMATION", "STATUS", "CREATED", "COST", "TITLE"}, cells, "No runs."});
}

exit_code show_run(invocation& cli, const std::string& run) {
  const auto found = cli.api.get(with_previews(resource_path("runs", run)));
  if (!found)
    return cli.fail(found.error());
  if (cli.options.json)
    return finish_with_run(cli, *found, {});
  print_run(cli, *found);
  return exit_code::ok;
}

exit_code cancel_runs(invocation& cli, const run_selection& runs) {
  if (runs.run.empty())
    return act_in_bulk(cli, runs, "cancel", "Cancelled");
  const auto path = resource_path("runs", runs.run);
  auto run = cli.api.post(with_previews(path + "/cancel"));
  if (!run)
    return cli.fail(run.error());
  if (is_under_way(*run))
    if (auto later = cli.api.get(with_previews(path + "?wait=5s")))
      run = std::move(later);
  return finish_with_run(cli, *run, fmt::format("{} is {}", runs.run, shown(*run, "status")));
}

exit_code retry_runs(invocation& cli, const retry_options& options) {
  if (options.runs.run.empty())
    return act_in_bulk(cli, options.runs, "retry", "Retried");
  json::object body;
  if (!options.from_step.empty())
    body["from_step"] = to_valid_utf8(options.from_step);
  if (options.repeat_writes)
    body["repeat_writes"] = true;
  return launch(cli, resource_path("runs", options.runs.run) + "/retry", body, options.launch);
}

exit_code send_event(invocation& cli, const event_options& options) {
  const auto payload = read_payload(options.payload);
  if (!payload)
    return cli.fail(payload.error());
  const auto response = cli.api.post(
      resource_path("runs", options.run) + "/events/" + percent_encode(options.name), *payload);
  if (!response)
    return cli.fail(response.error());
  cli.say(*response, "Sent event " + options.name);
  return print_sequel(cli, options.run);
}

exit_code replay_delivery(invocation& cli, const replay_options& options) {
  return launch(cli, resource_path("deliveries", options.delivery) + "/replay", json::object{},
                options.launch);
}

} // namespace reeve::cli
