#include "runtime/base/text.hpp"
#include "runtime/expression/filter.hpp"
#include "runtime/schedule/cron.hpp"
#include "tools/reeve/cli/check_report.hpp"
#include "tools/reeve/cli/commands.hpp"
#include "tools/reeve/cli/timetable.hpp"

#include <fmt/core.h>

namespace reeve::cli {
namespace {

attempt<timetable> find_timetable(invocation& cli, const schedule_options& options) {
  const bool is_cron = options.subject.find_first_of(" \t@*") != std::string::npos;
  if (is_cron) {
    auto table = timetable_of_cron(options.subject, options.timezone, options.count);
    if (!table)
      return failure{exit_code::usage, table.error().message};
    return std::move(*table);
  }
  const auto automation = cli.api.get(resource_path("automations", options.subject));
  if (!automation)
    return automation.error();
  auto table = timetable_of(*automation, options.count);
  if (!table)
    return failure{exit_code::failed, table.error().message};
  if (!options.timezone.empty()) {
    const auto zone = canonical_zone(options.timezone);
    if (!zone)
      return failure{exit_code::usage, zone.error().message};
    table->zone = *zone;
  }
  if (const auto why = why_stopped(cli, *automation); !why.empty())
    note(why);
  return std::move(*table);
}

} // namespace

exit_code show_webhook(invocation& cli, const webhook_options& options) {
  const auto& [name, rotate] = options;
  const auto path = resource_path("automations", name) + "/webhook";
  const auto webhook = rotate ? cli.api.post(path + "/rotate") : cli.api.get(path);
  if (!webhook)
    return cli.fail(webhook.error());
  if (field(*webhook, "url").is_null())
    return cli.finish(
        *webhook,
        fmt::format("{}For an MCP client:\n  Endpoint: {}\n  Token:    {}\nTry it:\n  {}",
                    rotate ? "The old token no longer works.\n" : "", shown(*webhook, "endpoint"),
                    shown(*webhook, "token"), hang(shown(*webhook, "curl"), 2)));
  return cli.finish(*webhook,
                    fmt::format("{}For senders that can set a header:\n  Endpoint: {}\n"
                                "  Token:    {}\nFor those that take only a URL:\n  URL:      {}\n"
                                "Try it:\n  {}",
                                rotate ? "The old token and URL no longer work.\n" : "",
                                shown(*webhook, "endpoint"), shown(*webhook, "token"),
                                shown(*webhook, "url"), hang(shown(*webhook, "curl"), 2)));
}

exit_code show_page(invocation& cli, const webhook_options& options) {
  const auto& [name, rotate] = options;
  const auto path = resource_path("automations", name) + "/page";
  const auto page = rotate ? cli.api.post(path + "/rotate") : cli.api.get(path);
  if (!page)
    return cli.fail(page.error());
  return cli.finish(*page,
                    fmt::format("{}{}\n{}", rotate ? "The old address no longer works.\n" : "",
                                shown(*page, "url"),
                                text_member(*page, "access") == "link"
                                    ? "Anybody with this address can use it."
                                    : "Only members can use it, once they have signed in."));
}

exit_code list_deliveries(invocation& cli, const deliveries_options& options) {
  if (!options.subscription.empty())
    return list_sent(cli, resource_path("subscriptions", options.subscription), options.limit);
  if (!options.connector.empty())
    return list_sent(cli, resource_path("connectors", options.connector), options.limit);
  if (options.automation.empty())
    return cli.fail(
        {exit_code::usage, "name an automation, or a subscription with --subscription NAME"});
  const auto path = resource_path("automations", options.automation) + "/deliveries";
  const auto cells = [](const json::value& delivery) -> row {
    return {shown(delivery, "id"),      from_now(text_member(delivery, "time")),
            shown(delivery, "type"),    shorten(shown(delivery, "event"), 40),
            shown(delivery, "outcome"), shown(delivery, "run_id"),
            shown(delivery, "reason")};
  };
  return cli.print_list(
      with_query(path, "outcome", options.outcome), options.limit,
      {{"DELIVERY", "WHEN", "TYPE", "EVENT", "OUTCOME", "RUN", "REASON"}, cells, "No deliveries."});
}

exit_code show_schedule(invocation& cli, const schedule_options& options) {
  const auto table = find_timetable(cli, options);
  if (!table)
    return cli.fail(table.error());
  json::array times;
  for (const auto time : table->times)
    times.emplace_back(format_time(time));
  return cli.finish(json::object{{"times", times}, {"description", table->description}},
                    describe_timetable(*table));
}

exit_code test_filter(invocation& cli, const filter_options& options) {
  const auto parsed = filter::parse(options.expression);
  if (!parsed)
    return cli.fail({exit_code::usage, parsed.error().message});
  const auto value = read_payload(options.payload);
  if (!value)
    return cli.fail(value.error());
  json::array warnings;
  for (const auto& warning : parsed->payload_warnings()) {
    note("warning: " + warning);
    warnings.emplace_back(json::object{{"path", "filter"}, {"message", warning}});
  }
  const value_scope data{*value};
  const auto outcome = parsed->decide(data);
  const bool matches = outcome && *outcome;
  const auto* unmatched = outcome ? "Does not match" : "Cannot be decided";
  const auto reason = parsed->explain(data);
  cli.say(json::object{{"matches", matches},
                       {"decided", static_cast<bool>(outcome)},
                       {"reason", reason},
                       {"warnings", warnings}},
          fmt::format("{}: {}", matches ? "Matches" : unmatched, reason));
  return matches ? exit_code::ok : exit_code::failed;
}

} // namespace reeve::cli
