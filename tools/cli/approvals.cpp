#include "runtime/base/text.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/run_report.hpp"

#include <fmt/core.h>

namespace reeve::cli {
namespace {

constexpr std::size_t choices_shown = 10;

/// The approval that `target` stands for. It never guesses between several.
attempt<std::string> find_approval(context& cli, const std::string& target) {
  if (!target.empty() && !target.starts_with("run_"))
    return target;
  const auto pending =
      cli.api.list(with_query("/v1/approvals?status=pending", "run", target), choices_shown);
  if (!pending)
    return pending.error();
  const auto& items = elements(*pending, "items");
  const auto where = target.empty() ? target : " in " + target;
  if (items.empty())
    return failure{exit_code::failed, "no approval is pending" + where};
  if (items.size() == 1)
    return shown(items.front(), "id");
  auto message = fmt::format("several approvals are pending{}, so name one:", where);
  for (const auto& approval : items)
    message += fmt::format("\n  {}  {}: {}", shown(approval, "id"), shown(approval, "automation"),
                           one_line(shorten(question_of(approval), 80)));
  if (!field(*pending, "next_cursor").is_null())
    message += "\nSee the rest with: " + cli.command("approvals");
  return failure{exit_code::usage, std::move(message)};
}

/// Gives the id of the approval's run.
attempt<std::string> decide(context& cli, const decision_options& options, std::string_view action,
                            std::string_view done) {
  const auto id = find_approval(cli, options.target);
  if (!id)
    return id.error();
  json::object body;
  if (options.comment && !options.comment->empty())
    body["comment"] = to_valid_utf8(*options.comment);
  if (options.stop)
    body["stop"] = true;
  if (options.skip)
    body["skip"] = true;
  const auto approval =
      cli.api.post(fmt::format("{}/{}", resource_path("approvals", *id), action), body);
  if (!approval)
    return approval.error();
  cli.say(*approval, fmt::format("{} {} of {}:\n  {}", done, *id, shown(*approval, "automation"),
                                 hang(describe_approval(*approval), 2)));
  return shown(*approval, "run_id");
}

} // namespace

exit_code list_approvals(context& cli, const list_options& options) {
  const std::string status = options.status.empty() ? "pending" : options.status;
  auto path = with_query("/v1/approvals", "status", status == "all" ? "" : status);
  path = with_query(with_query(path, "automation", options.automation), "run", options.run);
  const auto cells = [](const json::value& approval) -> row {
    return {shown(approval, "id"),
            shown(approval, "automation"),
            shown(approval, "step"),
            shown(approval, "status") +
                (text_member(approval, "kind") == "in_doubt" ? " (in doubt)" : ""),
            from_now(text_member(approval, "created_at")),
            shorten(question_of(approval), 100)};
  };
  return cli.print_list(path, options.limit,
                        {{"APPROVAL", "AUTOMATION", "STEP", "STATUS", "ASKED", "MESSAGE"},
                         cells,
                         status == "all" ? "No approvals." : "No " + status + " approvals."});
}

exit_code approve(context& cli, const decision_options& options) {
  const auto run = decide(cli, options, "approve", options.skip ? "Skipped" : "Approved");
  return run ? print_sequel(cli, *run) : cli.fail(run.error());
}

exit_code reject(context& cli, const decision_options& options) {
  const auto run = decide(cli, options, "reject", "Rejected");
  if (!run)
    return cli.fail(run.error());
  // The run's end is what was asked for, so it is no failure here.
  print_sequel(cli, *run);
  return exit_code::ok;
}

} // namespace reeve::cli
