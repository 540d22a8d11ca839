#include "tools/reeve/console/interruption.hpp"
#include "tools/reeve/console/survey.hpp"

#include <fmt/core.h>

namespace reeve::cli {
namespace {

using namespace std::chrono_literals;

attempt<json::value> order_node(invocation& cli, const std::string& name, const char* verb) {
  const auto node = find_node(cli.api, name);
  if (!node)
    return node.error();
  return cli.api.post(resource_path("admin/nodes", shown(*node, "id")) + verb);
}

/// Keeps waiting through temporary server errors, which are likely during a drain.
attempt<json::value> wait_until_drained(invocation& cli, json::value node, duration timeout) {
  const interruption ctrl_c{cli.api};
  const auto id = shown(node, "id");
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  const auto unfinished = [&](std::string_view why) {
    return failure{exit_code::failed, fmt::format("{}; node {} still had {} and {}", why, id,
                                                  count_of(number_in(node, "shards"), "shard"),
                                                  count_of(number_in(node, "calls"), "call"))};
  };
  if (!cli.options.json && shown(node, "state") != "drained")
    note("Its shards move at once, and its calls end where they are. Ctrl-C stops the waiting.");
  while (shown(node, "state") != "drained") {
    if (shown(node, "state") == "ready")
      return unfinished("it was resumed meanwhile");
    if (std::chrono::steady_clock::now() >= deadline)
      return unfinished("stopped waiting after " + format_duration(timeout));
    if (!interruption::pause(200ms))
      return unfinished("stopped waiting, but the drain goes on");
    if (auto now = find_node(cli.api, id))
      node = *std::move(now);
    else if (!interruption::came() && integer_member(now.error().problem, "status") != 503)
      return now;
  }
  return node;
}

} // namespace

exit_code list_nodes(invocation& cli) {
  const auto cells = [](const json::value& node) -> row {
    const bool is_reachable = shown(node, "state") != "unreachable";
    const auto live = [&](std::string text) { return is_reachable ? std::move(text) : ""; };
    return {shown(node, "id"),
            shown(node, "state"),
            figure(node, "shards"),
            live(figure(node, "actors")),
            live(figure(node, "messages_per_second")),
            live(rough_size(number_in(node, "memory_bytes"))),
            from_now(text_member(node, "started_at")),
            shown(node, "version"),
            shown(node, "url") + (field(node, "self") == true ? " (asked)" : "")};
  };
  return print_admin_list(
      cli, "nodes", {.limit = most_listed},
      {{"NODE", "STATE", "SHARDS", "ACTORS", "MSG/S", "MEMORY", "STARTED", "VERSION", "URL"},
       cells,
       "No nodes."});
}

exit_code list_shards(invocation& cli, const admin_filter& filter) {
  const auto owner =
      filter.node.empty() ? attempt<json::value>{nullptr} : find_node(cli.api, filter.node);
  const auto all = owner ? cli.api.get("/v1/admin/shards") : owner;
  if (!all)
    return cli.fail(all.error());
  json::array kept;
  std::vector<row> rows{
      {"SHARD", "NODE", "STATE", "EPOCH", "ACTORS", "MAILBOX", "CALLS", "MSG/S", "MESSAGES"}};
  for (const auto& shard : elements(*all, "items")) {
    if (!owner->is_null() && field(shard, "node") != field(*owner, "id"))
      continue;
    kept.push_back(shard);
    rows.push_back({shown(shard, "shard"), shown(shard, "node"), shown(shard, "state"),
                    shown(shard, "epoch"), figure(shard, "actors"), figure(shard, "mailbox"),
                    figure(shard, "calls"), figure(shard, "messages_per_second"),
                    figure(shard, "messages")});
  }
  cli.print_rows(json::object{{"items", kept}, {"next_cursor", nullptr}}, std::move(rows),
                 "It has no shards.");
  return exit_code::ok;
}

exit_code list_timers(invocation& cli, const admin_filter& filter) {
  const auto cells = [](const json::value& timer) -> row {
    const auto due = text_member(timer, "due_at");
    return {from_now(due), to_the_second(due), shown(timer, "shard"), shown(timer, "kind"),
            shown(timer, "subject")};
  };
  return print_admin_list(cli, "timers", filter,
                          {{"DUE", "AT", "SHARD", "KIND", "SUBJECT"}, cells, "No timer is set."});
}

exit_code list_outbox(invocation& cli, const admin_filter& filter) {
  const auto cells = [](const json::value& sent) -> row {
    return {shown(sent, "shard"), shown(sent, "kind"), shown(sent, "from"), shown(sent, "to")};
  };
  return print_admin_list(
      cli, "outbox", filter,
      {{"SHARD", "KIND", "FROM", "TO"}, cells, "The outbox is empty: every message has arrived."});
}

exit_code drain_node(invocation& cli, const drain_options& options) {
  const auto timeout = parse_duration(options.timeout);
  if (!timeout)
    return cli.fail({exit_code::usage, "--timeout: " + timeout.error().message});
  auto node = order_node(cli, options.node, "/drain");
  if (node && options.wait)
    node = wait_until_drained(cli, *node, *timeout);
  if (!node)
    return cli.fail(node.error());
  return cli.finish(*node,
                    fmt::format("node {} is {}", shown(*node, "id"),
                                shown(*node, "state") == "drained"
                                    ? "drained, and can be stopped"
                                    : "draining; --wait waits until it has no shard or call"));
}

exit_code resume_node(invocation& cli, const std::string& name) {
  const auto node = order_node(cli, name, "/resume");
  if (!node)
    return cli.fail(node.error());
  return cli.finish(*node, fmt::format("node {} takes its share again", shown(*node, "id")));
}

} // namespace reeve::cli
