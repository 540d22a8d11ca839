#include "tools/cli/run_report.hpp"

#include "runtime/base/text.hpp"
#include "runtime/base/time.hpp"

#include <fmt/core.h>

namespace reeve::cli {
namespace {

constexpr std::size_t approvals_shown = 5;

std::string time_taken(const json::value& timed) {
  const auto start = parse_time(text_member(timed, "started_at"));
  const auto end = parse_time(text_member(timed, "ended_at"));
  if (!start || !end || *end < *start)
    return {};
  const auto span = *end - *start;
  return format_duration(span < std::chrono::seconds{10}
                             ? span
                             : duration{std::chrono::floor<std::chrono::seconds>(span)});
}

std::string describe_action(const json::value& action) {
  const auto type = text_member(action, "type");
  if (type == "http") {
    const auto& body = field(action, "body");
    return fmt::format("{} {} ({}){}", shown(action, "method"), shown(action, "url"),
                       shown(action, "class"), body.is_null() ? "" : '\n' + readable(body));
  }
  if (type == "agent")
    return fmt::format("Ask model {}:\n{}", shown(action, "model"), shown(action, "prompt"));
  if (type == "each")
    return "For each of " + readable(field(action, "items"));
  if (type == "set")
    return "Set " + readable(field(action, "value"));
  return {};
}

void print_pending_approvals(context& cli, const std::string& run) {
  const auto pending =
      cli.api.list(with_query("/v1/approvals?status=pending", "run", run), approvals_shown);
  if (!pending) {
    note("reeve: " + pending.error().message);
    return;
  }
  for (const auto& approval : elements(*pending, "items")) {
    const auto id = shown(approval, "id");
    print(fmt::format("\n  {}\n\n  {}", hang(describe_approval(approval), 2),
                      cli.command("approve " + id)));
    if (text_member(approval, "kind") == "in_doubt")
      print("  " + cli.command("approve --skip " + id));
    print("  " + cli.command("reject " + id));
  }
  if (!field(*pending, "next_cursor").is_null())
    print("\nSee the rest with: " + cli.command("approvals --run " + run));
}

void print_error(const context& cli, const json::value& run) {
  const auto& error = field(run, "error");
  const auto id = shown(run, "id");
  const auto step = shown(error, "step");
  const bool failed = text_member(run, "status") == "failed";
  print(fmt::format("{} {}{} ({}): {}", id, failed ? "failed" : "was cancelled",
                    step.empty() ? "" : " at step " + step, shown(error, "cause"),
                    hang(shown(error, "message"), 2)));
  if (failed)
    print(fmt::format("  See why:   {}\n  Try again: {}", cli.command("logs " + id),
                      cli.command("retry " + id)));
}

void print_success(const json::value& run) {
  const auto taken = time_taken(run);
  const auto cost = shown(run, "cost_usd");
  print(fmt::format("{} succeeded{}{}", shown(run, "id"), taken.empty() ? "" : " in " + taken,
                    cost == "0" ? "" : " and cost $" + cost));
  if (const auto& output = field(field(run, "output"), "value"); !output.is_null())
    print(trim(readable(output)));
}

void print_steps(const json::array& steps) {
  std::vector<row> rows{{"STEP", "STATUS", "ATTEMPTS", "TOOK", "RESULT"}};
  for (const auto& step : steps) {
    const auto error = shown(step, "error");
    rows.push_back({shown(step, "id"),
                    shown(step, "status") +
                        (field(step, "outcome_unknown") == true ? ", outcome unknown" : ""),
                    shown(step, "attempts"), time_taken(step),
                    shorten(error.empty() ? shown(step, "output") : error, 70)});
  }
  print_table(std::move(rows));
}

} // namespace

bool is_under_way(const json::value& run) {
  const auto status = text_member(run, "status");
  return status == "queued" || status == "running" || status == "pending_cancel";
}

exit_code exit_code_of(const json::value& run) {
  const auto status = text_member(run, "status");
  return status == "failed" || status == "cancelled" ? exit_code::failed : exit_code::ok;
}

std::string question_of(const json::value& approval) {
  const auto message = shown(approval, "message");
  return message.empty() ? fmt::format("Run step {}?", shown(approval, "step")) : message;
}

std::string describe_approval(const json::value& approval) {
  const auto action = describe_action(field(approval, "action"));
  // Deeper than the action, so that a message cannot pass itself off as one.
  return hang(question_of(approval), 4) + (action.empty() ? "" : "\nAction: " + hang(action, 8));
}

void print_outcome(context& cli, const json::value& run) {
  const auto status = text_member(run, "status");
  const auto id = shown(run, "id");
  if (status == "succeeded") {
    print_success(run);
  } else if (status == "failed" || status == "cancelled") {
    print_error(cli, run);
  } else if (status == "awaiting_approval") {
    print(id + " is awaiting approval");
    print_pending_approvals(cli, id);
  } else {
    print(fmt::format("{} is {}\n  Follow it: {}", id, status, cli.command("logs -f " + id)));
  }
}

void print_run(context& cli, const json::value& run) {
  const auto& trigger = field(run, "trigger");
  const auto created = text_member(run, "created_at");
  std::vector<row> facts{
      {"Title", shown(run, "title")},
      {"Automation",
       fmt::format("{}, version {}", shown(run, "automation"), shown(run, "version"))},
      {"Trigger", std::string{trim(shown(trigger, "type") + ' ' + shown(trigger, "event"))}},
      {"Created", fmt::format("{} ({})", created, from_now(created))},
      {"Stimulus", shorten(shown(run, "stimulus"), 200)},
      {"Cost", '$' + shown(run, "cost_usd")}};
  if (const auto original = shown(run, "retry_of"); !original.empty())
    facts.push_back({"Retry of", original});
  print_table(std::move(facts));
  if (const auto& steps = elements(run, "steps"); !steps.empty()) {
    print("");
    print_steps(steps);
  }
  print("");
  print_outcome(cli, run);
}

exit_code print_sequel(context& cli, const std::string& run) {
  const auto latest = cli.api.get(resource_path("runs", run) + "?wait=5s");
  if (!latest) {
    // What the user asked for is done, so this must not look like a reason to do it again.
    note("Could not see how the run went on: " + latest.error().message);
    return exit_code::ok;
  }
  if (!cli.options.json)
    print_outcome(cli, *latest);
  return exit_code_of(*latest);
}

} // namespace reeve::cli
