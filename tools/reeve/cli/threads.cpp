#include "runtime/base/text.hpp"
#include "tools/reeve/cli/commands.hpp"
#include "tools/reeve/cli/run_report.hpp"
#include "tools/reeve/cli/sources.hpp"
#include "tools/reeve/cli/whole_values.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve::cli {
namespace {

std::string state_of(const json::value& thread) {
  return fmt::format("{}, {}{}", shown(thread, "status"),
                     field(thread, "shared") == true ? "shared" : "private",
                     field(thread, "archived") == true ? ", archived" : "");
}

std::string maker_of(const json::value& thread) {
  return shown(thread, field(thread, "automation").is_null() ? "created_by" : "automation");
}

void print_thread(const json::value& thread, json::array messages) {
  std::vector<row> facts{{"Title", shown(thread, "title")},
                         {"Made by", maker_of(thread)},
                         {"State", state_of(thread)},
                         {"Cost", dollars(thread, "cost_usd")},
                         {"Last run", shown(thread, "last_run_id")}};
  for (const auto& url : elements(thread, "pull_requests"))
    facts.push_back({"Pull request", to_display(url)});
  print_table(std::move(facts));
  std::reverse(messages.begin(), messages.end());
  for (const auto& message : messages) {
    const auto author = shown(message, "author");
    print(fmt::format("\n{}  {}\n  {}", to_the_second(text_member(message, "created_at")),
                      author.empty() ? shown(message, "role") : author,
                      hang(shown(message, "text"), 2)));
  }
}

/// The answer alone, or else why there is none yet.
void print_reply(invocation& cli, const json::value& run) {
  if (text_member(run, "status") != "succeeded")
    return print_outcome(cli, run);
  print(trim(readable(field(field(run, "output"), "value"))));
  note_if_output_is_cut(cli, run);
  for (const auto& line : warnings_of(run))
    note(line);
}

attempt<json::value> describe_new_thread(const new_thread_options& options) {
  auto body = read_settings_file(options.file);
  if (!body)
    return body;
  auto& settings = body->get_object();
  if (!options.text.empty()) {
    const auto text = read_message(options.text);
    if (!text)
      return text.error();
    settings["text"] = *text;
  }
  if (!options.title.empty())
    settings["title"] = to_valid_utf8(options.title);
  if (!options.model.empty())
    settings["model"] = to_valid_utf8(options.model);
  if (options.shared)
    settings["shared"] = true;
  if (!options.tools.empty()) {
    auto& tools = settings["tools"].emplace_array();
    for (const auto& tool : options.tools)
      tools.emplace_back(to_valid_utf8(tool));
  }
  return body;
}

exit_code change_thread(invocation& cli, const std::string& id, const json::value& change,
                        std::string_view done) {
  const auto changed = cli.api.send("PATCH", resource_path("threads", id), &change);
  if (!changed)
    return cli.fail(changed.error());
  return cli.finish(changed->body, fmt::format("{} is {}", id, done));
}

} // namespace

exit_code list_threads(invocation& cli, const threads_options& options) {
  const auto cells = [](const json::value& thread) -> row {
    return {shown(thread, "id"),
            maker_of(thread),
            state_of(thread),
            from_now(text_member(thread, "updated_at")),
            dollars(thread, "cost_usd"),
            shorten(shown(thread, "title"), 60)};
  };
  const auto path = with_query("/v1/threads", "automations", options.automations ? "true" : "");
  return cli.print_list(with_query(path, "archived", options.archived ? "true" : ""), options.limit,
                        {{"THREAD", "MADE BY", "STATE", "UPDATED", "COST", "TITLE"},
                         cells,
                         "No threads. Start one with: " + cli.command("thread new TEXT")});
}

exit_code show_thread(invocation& cli, const thread_options& options) {
  const auto path = resource_path("threads", options.thread);
  auto thread = cli.api.get(path);
  if (!thread)
    return cli.fail(thread.error());
  const auto messages = cli.api.list(path + "/messages", options.limit);
  if (!messages)
    return cli.fail(messages.error());
  if (cli.options.json) {
    thread->as_object()["messages"] = *messages;
    return cli.finish(*thread, {});
  }
  print_thread(*thread, elements(*messages, "items"));
  note_if_cut(*messages);
  return exit_code::ok;
}

exit_code start_thread(invocation& cli, const new_thread_options& options) {
  const auto body = describe_new_thread(options);
  if (!body)
    return cli.fail(body.error());
  const auto thread = cli.api.post("/v1/threads", *body);
  if (!thread)
    return cli.fail(thread.error());
  note_warnings(*thread);
  const auto id = shown(*thread, "id");
  const auto run = shown(*thread, "run_id");
  if (run.empty() || options.launch.no_wait)
    return cli.finish(*thread, id);
  note(fmt::format("Go on with: {}", cli.command("thread send " + id + " TEXT")));
  return see_through(cli, run, options.launch.follow, print_reply);
}

exit_code message_thread(invocation& cli, const thread_options& options) {
  const auto text = read_message(options.text);
  if (!text)
    return cli.fail(text.error());
  const auto run = cli.api.post(resource_path("threads", options.thread) + "/messages",
                                json::object{{"text", *text}});
  if (!run)
    return cli.fail(run.error());
  if (options.launch.no_wait)
    return cli.finish(*run, shown(*run, "id"));
  return see_through(cli, shown(*run, "id"), options.launch.follow, print_reply);
}

exit_code rename_thread(invocation& cli, const thread_options& options) {
  return change_thread(cli, options.thread, json::object{{"title", to_valid_utf8(options.text)}},
                       "renamed");
}

exit_code share_thread(invocation& cli, const std::string& id) {
  return change_thread(cli, id, json::object{{"shared", true}},
                       "shared with the workspace and its automations");
}

exit_code unshare_thread(invocation& cli, const std::string& id) {
  return change_thread(cli, id, json::object{{"shared", false}}, "private");
}

exit_code archive_thread(invocation& cli, const std::string& id) {
  return change_thread(cli, id, json::object{{"archived", true}}, "archived");
}

exit_code unarchive_thread(invocation& cli, const std::string& id) {
  return change_thread(cli, id, json::object{{"archived", false}}, "no longer archived");
}

exit_code delete_thread(invocation& cli, const std::string& id) {
  return delete_resource(cli, {"thread", id});
}

} // namespace reeve::cli
