#include "tools/reeve/cli/syntax.hpp"

namespace reeve::cli {
namespace {

void add_member_fields(command to, member_options& into) {
  to.text("--name", into.name, "NAME", "How they are called");
  to.text("--role", into.role, "ROLE", "viewer, member, admin or owner");
  to.any_text("--slack-user-id", into.slack_user_id, "ID", "Who they are in Slack; '' for nobody");
  to.yes_or_no("commit-credit", into.commit_credit, "Credit them in their automations' commits");
}

void add_member_commands(command_line& line) {
  line.add("members", "List members", list_members);
  const auto member = line.add("member", "Add, set or remove a member", list_members);
  const auto [add, added] =
      add_command(line, "add", "Add a member, and print their key", add_member, member);
  add.required("EMAIL", added.email, "Their address");
  add_member_fields(add, added);
  add.examples({"member add oncall@example.com", "member add audit@example.com --role viewer"});

  const auto [set, changed] = add_command(line, "set", "Change a member", change_member, member);
  set.required("MEMBER", changed.member, "Their email or id");
  set.text("--email", changed.email, "EMAIL", "Their new address");
  add_member_fields(set, changed);
  set.examples({"member set oncall@example.com --role admin"});

  add_command_on(line, "remove", "Remove a member, and revoke their keys", remove_member, "MEMBER",
                 "Their email or id", member);
}

void add_settings(command to, workspace_options& into) {
  to.rest("SETTING", into.settings, "NAME=VALUE; NAME= puts it back to its default");
  to.text("-f,--file", into.file, "FILE", "Settings in YAML or JSON, or - for standard input");
}

void add_other_workspace(command to, workspace_options& into) {
  to.text("-w,--workspace", into.workspace, "NAME", "Not the key's own; for the operator");
}

} // namespace

void add_library_commands(command_line& line) {
  line.begin_group("Files");
  const auto [upload, local] =
      add_command(line, "upload", "Upload a file for a run, and print its value", upload_file);
  upload.required("FILE", local, "A local file");
  upload.examples({"upload invoice.pdf | reeve run book-invoice -d -"});
  const auto [download, wanted] =
      add_command(line, "download", "Get a file that a run holds", download_file);
  download.required("ID", wanted.id, "Its file_id");
  download.text("-o,--output", wanted.output, "PATH", "Where to save it; by default it is printed");
  download.examples({"download file_4cc9zpnb9j1te91kntdtpqephryfr7hy -o invoice.pdf"});

  auto& prefix = line.keep<std::string>();
  const auto list = [&prefix](invocation& cli) { return list_files(cli, prefix); };
  const auto library = line.add("library", "The workspace's files: ls, get, put or rm", list);
  library.examples({"library put prices.csv shop/", "library ls shop/",
                    "library get shop/prices.csv > prices.csv", "library rm shop/prices.csv"});
  line.add("ls", "List files", list, library).text("PREFIX", prefix, "", "How their paths begin");

  const auto [get, got] = add_command(line, "get", "Print a file", get_file, library);
  get.required("PATH", got, "Its path in the Library");
  const auto [put, sent] = add_command(line, "put", "Create or replace a file", put_file, library);
  put.required("FILE", sent.file, "A local file, or - for standard input");
  put.text("PATH", sent.path, "", "Its path in the Library, or a folder ending in /");
  add_command_on(line, "rm", "Delete a file", delete_file, "PATH", "Its path in the Library",
                 library);
}

void add_people_commands(command_line& line) {
  line.begin_group("People");
  line.add("whoami", "Say whose key this is", show_caller);
  add_member_commands(line);

  line.add("keys", "List your API keys, or as an admin everyone's", list_keys);
  const auto key = line.add("key", "Create or revoke an API key", list_keys);
  const auto [create, wanted] =
      add_command(line, "create", "Make a key, and print it once", create_key, key);
  create.text("NAME", wanted.name, "", "What it is for");
  create.text("--member", wanted.member, "MEMBER", "Whose it is, by email or id (default: yours)");
  create.examples({"key create laptop", "key create --member oncall@example.com"});
  add_command_on(line, "revoke", "End a key at once", revoke_key, "ID", "As `reeve keys` lists it",
                 key);
}

void add_workspace_commands(command_line& line) {
  line.begin_group("Workspaces");
  const auto [usage, period] =
      add_command(line, "usage", "Show spend by day, automation and model", show_usage);
  usage.text("-a,--automation", period.automation, "NAME", "Only this automation's");
  usage.text("--from", period.from, "DAY", "The first day, in UTC (default: 30 days before --to)");
  usage.text("--to", period.to, "DAY", "The last day (default: today)");
  usage.examples({"usage", "usage --from 2027-01-01 --to 2027-01-31 -a refund-desk"});
  const auto [audit, listed] =
      add_command(line, "audit", "List who changed or decided what", list_audit);
  add_limit(audit, listed.limit);

  const auto workspace = line.add("workspace", "Show, set or create a workspace",
                                  [](invocation& cli) { return show_workspace(cli, {}); });
  const auto [show, shown_one] =
      add_command(line, "show", "Show its settings", show_workspace, workspace);
  add_other_workspace(show, shown_one);
  const auto [set, changed] =
      add_command(line, "set", "Change its settings", change_workspace, workspace);
  add_settings(set, changed);
  add_other_workspace(set, changed);
  set.examples({"workspace set monthly_usd=200 judge_model=small",
                "workspace set -f guardrails.yaml",
                "workspace set credits_usd=50 --workspace support"});
  const auto [create, made] = add_command(line, "create", "Make one, and print its owner's key",
                                          create_workspace, workspace);
  create.required("NAME", made.workspace, "The new workspace");
  create.text("--owner", made.owner, "EMAIL", "Its first owner");
  add_settings(create, made);
  create.examples({"workspace create support --owner lead@example.com credits_usd=50"});
  line.add("workspaces", "List every workspace; for the operator", list_workspaces);
}

} // namespace reeve::cli
