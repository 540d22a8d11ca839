#include "runtime/base/text.hpp"
#include "tools/reeve/cli/approval_changes.hpp"
#include "tools/reeve/cli/check_report.hpp"
#include "tools/reeve/cli/commands.hpp"
#include "tools/reeve/cli/entries.hpp"
#include "tools/reeve/cli/run_report.hpp"

#include <fmt/core.h>

namespace reeve::cli {
namespace {

constexpr std::size_t choices_shown = 10;

/// The approval that `target` stands for. It never guesses between several.
attempt<std::string> find_approval(invocation& cli, const std::string& target) {
  if (!target.empty() && !target.starts_with("run_") && !target.starts_with("chk_"))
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
    message += fmt::format("\n  {}  {}: {}", shown(approval, "id"), owner_of(approval),
                           one_line(shorten(question_of(approval), 80)));
  if (!field(*pending, "next_cursor").is_null())
    message += "\nSee the rest with: " + cli.command("approvals");
  return failure{exit_code::usage, std::move(message)};
}

/// Returns the approval as it stands after the decision.
attempt<json::value> decide(invocation& cli, const decision_options& options,
                            std::string_view action, std::string_view done) {
  const auto id = find_approval(cli, options.target);
  if (!id)
    return id.error();
  json::object body;
  if (!options.edits.empty() || !options.drop.empty() || !options.inputs.empty() ||
      !options.revision.empty()) {
    const auto asked = cli.api.get(resource_path("approvals", *id));
    auto changes = asked ? changes_for(cli.api, *asked, options) : asked.error();
    if (!changes)
      return changes.error();
    body = *std::move(changes);
  }
  if (options.comment && !options.comment->empty())
    body["comment"] = to_valid_utf8(*options.comment);
  if (options.stop)
    body["stop"] = true;
  if (options.skip)
    body["skip"] = true;
  auto approval = cli.api.post(fmt::format("{}/{}", resource_path("approvals", *id), action), body);
  if (!approval)
    return approval.error();
  if (is_question(*approval))
    done = action == "approve" ? "Said yes to" : "Said no to";
  if (text_member(*approval, "status") == "pending")
    done = "Counted your approval for";
  cli.say(*approval, fmt::format("{} {} of {}:\n  {}", done, *id, owner_of(*approval),
                                 hang(describe_approval(*approval), 2)));
  return approval;
}

exit_code print_what_follows(invocation& cli, const json::value& approval) {
  if (text_member(approval, "status") == "pending") {
    if (!cli.options.json)
      print("It stays pending until enough other people have approved too.");
    return exit_code::ok;
  }
  return is_question(approval) ? print_answer_sequel(cli, approval)
                               : print_sequel(cli, shown(approval, "run_id"));
}

std::string status_of(const json::value& approval) {
  auto status = decision_of(approval);
  if (status == "pending" && integer_member(approval, "quorum") > 1)
    status += fmt::format(" ({} of {})", elements(approval, "approvals").size(),
                          shown(approval, "quorum"));
  if (!is_question(approval))
    return status + (text_member(approval, "kind") == "in_doubt" ? " (in doubt)" : "");
  if (status == "approved" || status == "rejected")
    return status == "approved" ? "Yes" : "No";
  return status == "pending" ? "Yes or No?" : status;
}

} // namespace

exit_code list_approvals(invocation& cli, const list_options& options) {
  const std::string status = options.status.empty() ? "pending" : options.status;
  auto path = with_query("/v1/approvals", "status", status == "all" ? "" : status);
  path = with_query(with_query(path, "automation", options.automation), "run", options.run);
  const auto cells = [](const json::value& approval) -> row {
    return {shown(approval, "id"),
            owner_of(approval),
            shown(approval, "step"),
            status_of(approval),
            from_now(text_member(approval, "created_at")),
            shorten(question_of(approval), 100)};
  };
  return cli.print_list(path, options.limit,
                        {{"APPROVAL", "AUTOMATION", "STEP", "STATUS", "ASKED", "MESSAGE"},
                         cells,
                         status == "all" ? "No approvals." : "No " + status + " approvals."});
}

exit_code approve(invocation& cli, const decision_options& options) {
  const auto approval = decide(cli, options, "approve", options.skip ? "Skipped" : "Approved");
  return approval ? print_what_follows(cli, *approval) : cli.fail(approval.error());
}

exit_code reject(invocation& cli, const decision_options& options) {
  const auto approval = decide(cli, options, "reject", "Rejected");
  if (!approval)
    return cli.fail(approval.error());
  // A rejection is meant to end the run, so that is not a failure of this command.
  print_what_follows(cli, *approval);
  return exit_code::ok;
}

} // namespace reeve::cli
