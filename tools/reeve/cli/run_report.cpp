#include "tools/reeve/cli/run_report.hpp"

#include "runtime/api/entries.hpp"
#include "runtime/base/text.hpp"
#include "runtime/base/time.hpp"
#include "tools/reeve/cli/approval_changes.hpp"
#include "tools/reeve/cli/entries.hpp"
#include "tools/reeve/cli/transcript.hpp"
#include "tools/reeve/cli/whole_values.hpp"

#include <fmt/core.h>

namespace reeve::cli {
namespace {

constexpr std::size_t approvals_shown = 5;
constexpr std::size_t shown_in_dry_run = 20;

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

/// Where to look at the rule that ended a run, or empty if none did.
std::string way_to_rule(const invocation& cli, const json::value& run) {
  const auto& error = field(run, "error");
  const auto cause = text_member(error, "cause");
  const auto automation = shown(run, "automation");
  const auto in_definition = automation.empty()
                                 ? " in the settings that the thread began with"
                                 : " in " + cli.command("get automation " + automation);
  const auto in_workspace = " in " + cli.command("workspace");
  const auto names = [&](std::string_view setting) {
    return text_member(error, "message").find(setting) != std::string_view::npos;
  };
  if (cause == "guardrail")
    return "`guardrails`" + (names("workspace's `") ? in_workspace : in_definition);
  if (cause == "denied")
    return "`autonomy`" + in_definition;
  if (cause == "cost_cap" && names("`monthly_usd`"))
    return "`monthly_usd`" + in_workspace;
  if (cause == "cost_cap" || cause == "wall_clock_cap")
    return "`budget`" + in_definition;
  return cause == "credits_exhausted" ? "`credits_usd`" + in_workspace : "";
}

void print_dry_run(invocation& cli, const std::string& run) {
  const auto transcript =
      cli.api.list(resource_path("runs", run) + "/transcript?outputs=preview&preview_bytes=1");
  if (!transcript) {
    note("reeve: " + transcript.error().message);
    return;
  }
  print("This is a dry run: its reads and models ran, and it made no writes.");
  std::size_t count = 0;
  for (const auto& entry : elements(*transcript, "items"))
    if (text_member(entry, "type") == entries::rehearsed::type && ++count <= shown_in_dry_run)
      print(fmt::format("  [{}] {}", shown(entry, "step"), hang(describe_entry(entry), 4)));
  if (count > shown_in_dry_run)
    print(fmt::format("  See {} more with: {}", count - shown_in_dry_run,
                      cli.command("logs " + run)));
}

/// Checks and replies cannot be retried; the user asks for a new one.
std::string way_to_try_again(const json::value& run) {
  const auto id = shown(run, "id");
  const auto automation = shown(run, "automation");
  if (automation.empty())
    return "thread send " + shown(run, "thread_id") + " TEXT";
  if (!id.starts_with("chk_"))
    return (field(run, "dry_run") == true ? "retry --dry-run " : "retry ") + id;
  return text_member(field(run, "trigger"), "event") == "message"
             ? "message " + automation + " TEXT"
             : "check " + automation;
}

void print_error(const invocation& cli, const json::value& run) {
  const auto& error = field(run, "error");
  const auto id = shown(run, "id");
  const auto step = shown(error, "step");
  const bool failed = text_member(run, "status") == "failed";
  print(fmt::format("{} {}{} ({}): {}", id, failed ? "failed" : "was cancelled",
                    step.empty() ? "" : " at step " + step, shown(error, "cause"),
                    hang(shown(error, "message"), 2)));
  if (const auto way = way_to_rule(cli, run); !way.empty())
    print("  The rule:  " + way);
  if (failed)
    print(fmt::format("  See why:   {}\n  Try again: {}", cli.command("logs " + id),
                      cli.command(way_to_try_again(run))));
}

void print_success(const invocation& cli, const json::value& run) {
  const auto taken = time_taken(run);
  const auto cost = dollars(run, "cost_usd");
  print(fmt::format("{} succeeded{}{}", shown(run, "id"), taken.empty() ? "" : " in " + taken,
                    cost == "$0" ? "" : " and cost " + cost));
  if (const auto& output = field(field(run, "output"), "value"); !output.is_null())
    print(trim(readable(output)));
  note_if_output_is_cut(cli, run);
}

void print_steps(const json::array& steps) {
  std::vector<row> rows{{"STEP", "STATUS", "ATTEMPTS", "TOOK", "RESULT"}};
  for (const auto& step : steps) {
    auto why = shown(step, "error") + shown(step, "reason");
    if (why.empty() && field(step, "ended_at").is_null())
      why = part("waits for ", step, "run_id") + part("round ", step, "rounds");
    rows.push_back({shown(step, "id"),
                    shown(step, "status") +
                        (field(step, "outcome_unknown") == true ? ", outcome unknown" : ""),
                    shown(step, "attempts"), time_taken(step),
                    shorten(why.empty() ? shown(step, "output") : why, 70)});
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

std::string owner_of(const json::value& view) {
  const auto automation = shown(view, "automation");
  return automation.empty() ? "(thread)" : automation;
}

bool is_question(const json::value& approval) {
  return text_member(approval, "kind") == "question";
}

std::string question_of(const json::value& approval) {
  const auto message = shown(approval, "message");
  return message.empty() ? fmt::format("Run step {}?", shown(approval, "step")) : message;
}

std::string describe_approval(const json::value& approval) {
  constexpr std::size_t longest_action = 64'000;
  const bool counts_items = field(approval, "drop") == true || !elements(approval, "edit").empty();
  auto action = describe_action(field(approval, "action"), counts_items);
  if (const auto length = count_characters(action); length > longest_action) {
    action = fmt::format("{}\nThat is only the start of {} characters.",
                         shorten(action, longest_action), length);
    if (text_member(approval, "status") == "pending")
      action += fmt::format(" Read them all with `{} approvals --json` before you decide.",
                            program_name());
  }
  // It is indented deeper than the action, so that a message cannot pass itself off as one.
  return hang(question_of(approval), 4) + (action.empty() ? "" : "\nAction: " + hang(action, 8)) +
         describe_progress(approval);
}

std::vector<std::string> warnings_of(const json::value& run) {
  std::vector<std::string> lines;
  for (const auto& warning : elements(run, "warnings"))
    lines.push_back(fmt::format("warning{}: {}", part(" at step ", warning, "step"),
                                one_line(shown(warning, "message"))));
  const auto more = integer_member(run, "warning_count").value_or(0) - std::ssize(lines);
  if (more > 0)
    lines.push_back(fmt::format("warning: and {} more, which are in the run's logs", more));
  return lines;
}

void print_pending_approvals(invocation& cli, const std::string& run) {
  const auto pending =
      cli.api.list(with_query("/v1/approvals?status=pending", "run", run), approvals_shown);
  if (!pending) {
    note("reeve: " + pending.error().message);
    return;
  }
  for (const auto& approval : elements(*pending, "items")) {
    const auto id = shown(approval, "id");
    const bool asks = is_question(approval);
    print(fmt::format("\n  {}\n", hang(describe_approval(approval), 2)));
    for (const auto& way : ways_to_approve(approval))
      print((asks ? "  Yes: " : "  ") + cli.command("approve " + way));
    if (text_member(approval, "kind") == "in_doubt")
      print("  " + cli.command("approve --skip " + id));
    print((asks ? "  No:  " : "  ") + cli.command("reject " + id));
    if (text_member(approval, "kind") == "tool_call")
      print("  " + cli.command("reject --stop " + id));
  }
  if (!field(*pending, "next_cursor").is_null())
    print("\nSee the rest with: " + cli.command("approvals --run " + run));
}

void print_outcome(invocation& cli, const json::value& run) {
  const auto status = text_member(run, "status");
  const auto id = shown(run, "id");
  if (field(run, "dry_run") == true && !is_under_way(run))
    print_dry_run(cli, id);
  if (status == "succeeded") {
    print_success(cli, run);
  } else if (status == "failed" || status == "cancelled") {
    print_error(cli, run);
  } else if (status == "awaiting_approval") {
    print(id + " is awaiting approval");
    print_pending_approvals(cli, id);
  } else {
    print(fmt::format("{} is {}\n  Follow it: {}", id, status, cli.command("logs -f " + id)));
  }
  for (const auto& line : warnings_of(run))
    print(line);
}

void print_run(invocation& cli, const json::value& run) {
  const auto& trigger = field(run, "trigger");
  const auto created = text_member(run, "created_at");
  const auto automation = shown(run, "automation");
  std::vector<row> facts{
      {"Title", shown(run, "title")},
      {"Automation", automation.empty() ? "none; this is a reply in a thread"
                                        : automation + part(", version ", run, "version")},
      {"Trigger", std::string{trim(shown(trigger, "type") + ' ' + shown(trigger, "event"))}},
      {"Created", fmt::format("{} ({})", created, from_now(created))},
      {"Stimulus", shorten(shown(run, "stimulus"), 200)},
      {"Cost", dollars(run, "cost_usd")}};
  if (const auto thread = shown(run, "thread_id"); !thread.empty())
    facts.push_back({"Thread", thread});
  if (const auto original = shown(run, "retry_of"); !original.empty())
    facts.push_back({"Retry of", original});
  if (const auto parent = shown(run, "parent_run_id"); !parent.empty())
    facts.push_back({"Called by", parent});
  print_table(std::move(facts));
  auto steps = elements(run, "steps");
  for (const auto& step : elements(run, "on_failure"))
    steps.push_back(step);
  if (!steps.empty()) {
    print("");
    print_steps(steps);
  }
  print("");
  print_outcome(cli, run);
}

attempt<json::value> wait_for_run(invocation& cli, const std::string& id) {
  const auto path = resource_path("runs", id);
  auto run = cli.api.get(with_previews(path + "?wait=2s"));
  if (run && is_under_way(*run))
    note(
        fmt::format("{} is {}. Ctrl-C stops the waiting, not the run.", id, shown(*run, "status")));
  while (run && is_under_way(*run))
    run = cli.api.get(with_previews(path + "?wait=30s"));
  return run;
}

exit_code see_through(invocation& cli, const std::string& id, bool follow,
                      void (*report)(invocation&, const json::value&)) {
  const auto lose_sight = [&](failure problem) {
    problem.message += "\nThe run was started. See it with: " + cli.command("show " + id);
    return cli.fail(problem);
  };
  if (follow)
    if (auto problem = follow_transcript(cli, id))
      return lose_sight(std::move(*problem));
  const auto run = wait_for_run(cli, id);
  if (!run)
    return lose_sight(run.error());
  if (!cli.options.json)
    report(cli, *run);
  else if (auto problem = follow ? std::nullopt : print_whole_run(cli, *run))
    return lose_sight(std::move(*problem));
  return exit_code_of(*run);
}

exit_code print_sequel(invocation& cli, const std::string& run) {
  const auto latest = cli.api.get(with_previews(resource_path("runs", run) + "?wait=5s"));
  if (!latest) {
    // The request itself succeeded. Exiting with an error would invite the user to repeat it.
    note("Could not see how the run went on: " + latest.error().message);
    return exit_code::ok;
  }
  if (!cli.options.json)
    print_outcome(cli, *latest);
  return exit_code_of(*latest);
}

} // namespace reeve::cli
