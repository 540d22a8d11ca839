#include "tools/reeve/cli/syntax.hpp"

namespace reeve::cli {
namespace {

option add_payload(command to, std::string& into) {
  return to.text("-d,--payload", into, "JSON", "JSON, @FILE, or - for standard input");
}

/// Returns the `--dry-run` option.
option add_launch_flags(command to, launch_options& into) {
  const auto follow = to.flag("-f,--follow", into.follow, "Print the transcript until it ends");
  to.flag("--no-wait", into.no_wait, "Print the run's id and return").excludes(follow);
  return to.flag("--dry-run", into.dry_run, "Let reads and models run, and only show the writes");
}

/// Returns the argument that names one run.
option add_selection(command to, run_selection& into, const char* status_help) {
  const auto one = to.text("RUN", into.run, "", "A run's id");
  to.text("-a,--automation", into.automation, "NAME", "Many runs of this automation").excludes(one);
  to.text("-s,--status", into.status, "STATUS", status_help).excludes(one);
  return one;
}

void add_control_commands(command_line& line) {
  const auto [cancel, cancelled] =
      add_command(line, "cancel", "Cancel a run, or many", cancel_runs);
  add_selection(cancel, cancelled, "Those with this status (default: all unfinished)");

  const auto [retry, again] =
      add_command(line, "retry", "Retry a run from where it stopped, or many", retry_runs);
  const auto one = add_selection(retry, again.runs, "Those with this status (default failed)");
  retry.text("--from-step", again.from_step, "STEP", "Run again from this step").needs(one);
  retry
      .flag("--repeat-writes", again.repeat_writes,
            "Allow a second retry, and repeat writes that were or may have been made")
      .needs(one);
  add_launch_flags(retry, again.launch).needs(one);

  const auto [event, sent] =
      add_command(line, "event", "Send an event to a run's wait step", send_event);
  event.required("RUN", sent.run, "A run's id");
  event.required("NAME", sent.name, "The event");
  add_payload(event, sent.payload);
}

void add_decision(command to, decision_options& into) {
  to.text("ID", into.target, "",
          "An approval, its run or its check; not needed if just one is pending");
  to.any_text("-m,--comment", into.comment, "TEXT", "Kept with the decision");
}

} // namespace

void add_run_commands(command_line& line) {
  line.begin_group("Runs");
  const auto [run, started] =
      add_command(line, "run", "Run an automation and show the outcome", start_run);
  run.required("NAME", started.automation, "The automation");
  add_payload(run, started.payload);
  run.repeatable("-i,--input", started.inputs, "NAME=VALUE", "One field of the payload");
  add_launch_flags(run, started.launch);
  run.examples({"run hello -i name=world --follow", "run refund-desk -d @order.json --dry-run"});

  const auto [runs, listed] = add_command(line, "runs", "List runs", list_runs);
  runs.text("AUTOMATION,-a,--automation", listed.automation, "NAME", "Only this automation's");
  runs.text("-s,--status", listed.status, "STATUS", "Only those with this status");
  add_limit(runs, listed.limit);

  add_command_on(line, "show", "Show a run and its steps", show_run, "RUN", "A run's id");
  const auto [output, wanted] =
      add_command(line, "output", "Print a run's or a step's whole output, as JSON", show_output);
  output.required("RUN", wanted.run, "A run's id");
  const auto step = output.text("STEP", wanted.step, "", "A step's id, or an address in its logs");
  output.flag("--stimulus", wanted.stimulus, "Print the run's stimulus instead").excludes(step);
  const auto [logs, logged] =
      add_command(line, "logs", "Print a run's or a check's transcript", show_logs);
  logs.required("RUN", logged.run, "A run's or a check's id");
  logs.flag("-f,--follow", logged.follow, "Keep printing until the run ends");
  add_control_commands(line);
}

void add_approval_commands(command_line& line) {
  line.begin_group("Approvals");
  const auto [list, listed] =
      add_command(line, "approvals", "List pending approvals", list_approvals);
  list.text("-a,--automation", listed.automation, "NAME", "Only this automation's");
  list.text("--run", listed.run, "RUN", "Only this run's");
  list.text("-s,--status", listed.status, "STATUS", "Another status than pending, or all");
  add_limit(list, listed.limit);

  const auto [yes, approved] =
      add_command(line, "approve", "Let a run go on, or answer a question with yes", approve);
  add_decision(yes, approved);
  yes.flag("--skip", approved.skip, "Go on without repeating a write that is in doubt");
  yes.repeatable("-e,--edit", approved.edits, "PATH=VALUE",
                 "Change a value that the step's edit allows");
  yes.repeatable("--drop", approved.drop, "N,N", "Leave out these items, counted from 0");
  yes.repeatable("-i,--input", approved.inputs, "NAME=VALUE", "A value that the approval asks for");
  yes.text("--revision", approved.revision, "N",
           "Only if nobody has changed it since that revision");
  yes.examples(
      {"approve --edit text='Sorry for the wait.'", "approve --drop 7 --edit '[3].cents=1900'"});
  const auto [no, rejected] = add_command(
      line, "reject", "Refuse a step or a tool call, or answer a question with no", reject);
  add_decision(no, rejected);
  no.flag("--stop", rejected.stop, "End the run, where the agent would be told and go on");
  no.examples({"reject -m 'Refund only the shipping'", "reject --stop"});
}

void add_trigger_commands(command_line& line) {
  line.begin_group("Triggers");
  const auto [webhook, hook] =
      add_command(line, "webhook", "Show a webhook's token and URL", show_webhook);
  webhook.required("NAME", hook.automation, "The automation");
  webhook.flag("--rotate", hook.rotate, "Replace both; the old ones stop working");

  const auto [page, paged] =
      add_command(line, "page", "Show the address of a form or a chat", show_page);
  page.required("NAME", paged.automation, "The automation");
  page.flag("--rotate", paged.rotate, "Replace it; the old one stops working");

  const auto [deliveries, listed] = add_command(
      line, "deliveries", "List deliveries and ticks, and what came of each", list_deliveries);
  const auto received = deliveries.text("NAME", listed.automation, "", "The automation");
  deliveries.text("--outcome", listed.outcome, "OUTCOME", "Such as filtered or duplicate")
      .needs(received);
  const auto sent = deliveries.text("--subscription", listed.subscription, "NAME",
                                    "Instead, the events sent to this subscription");
  const auto replied = deliveries.text("--connector", listed.connector, "NAME",
                                       "Instead, the replies sent through this Slack connector");
  sent.excludes(received);
  replied.excludes(received);
  replied.excludes(sent);
  add_limit(deliveries, listed.limit);

  const auto [replay, replayed] =
      add_command(line, "replay", "Start a run from a past delivery", replay_delivery);
  replay.required("DELIVERY", replayed.delivery, "A delivery's id");
  add_launch_flags(replay, replayed.launch);

  const auto [schedule, timed] =
      add_command(line, "schedule", "Describe a schedule and list its next times", show_schedule);
  schedule.required("CRON", timed.subject, "A cron expression in quotes, or an automation's name");
  schedule.text("-z,--timezone", timed.timezone, "ZONE", "Such as Europe/Dublin");
  schedule.number("-n,--count", timed.count, 1, 100, "How many times (default 5)");

  const auto [filter, tried] =
      add_command(line, "filter", "Try a filter on a payload", test_filter);
  filter.required("FILTER", tried.expression, "Such as 'action == \"opened\"'");
  add_payload(filter, tried.payload).required();
}

} // namespace reeve::cli
