#include "runtime/threads/hosting.hpp"

#include "runtime/automation/authority.hpp"
#include "runtime/automation/editing.hpp"
#include "runtime/automation/sweeping.hpp"
#include "runtime/automation/titles.hpp"
#include "runtime/run/decide.hpp"
#include "runtime/threads/store.hpp"
#include "runtime/views/definitions.hpp"
#include "runtime/views/object_writer.hpp"
#include "runtime/views/runs.hpp"
#include "runtime/views/threads.hpp"
#include "runtime/workspace/admins_word.hpp"
#include "runtime/workspace/saving.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

constexpr std::size_t most_waiting_messages = 100;

/// Refuses the request unless it is a person's thread, and the caller's to manage.
bool may_manage(automation_turn& host) {
  auto& now = host.now;
  if (!host.record.name.empty())
    now.refuse(409, "An automation made this thread, so it stays shared and goes with its runs. "
                    "Archive it instead.");
  else if (host.record.creator != now.caller->number && !now.caller->is_admin())
    now.refuse(403, fmt::format("Only {} or an admin may do that to this thread.",
                                host.record.creator_email));
  return !now.reply.refused();
}

} // namespace

run_record start_reply(automation_turn& host, const thread_record& thread, chat_line said,
                       bool by_agent) {
  auto& now = host.now;
  const auto& workspace = now.workspaces->at(host.record.workspace);
  workspace.secrets()->hide(said.text);
  const run_record header{.id = {host.next_stamp(), series_of(host.id(), run_role::reply)},
                          .workspace = workspace.id,
                          .version = host.record.version,
                          .title = on_one_line(said.text),
                          .trigger = {trigger_type::on_demand,
                                      now.now,
                                      "message",
                                      {},
                                      by_agent || !host.record.name.empty()},
                          .thread = thread_seat{.id = thread.id, .continues = true}};
  // `sandbox.repo` may be a template over it.
  const auto stimulus = thread.last_own_work
                            ? load<payload_record>(now.rows, keys::part(*thread.last_own_work,
                                                                        keys::run_part::payload))
                            : std::nullopt;
  now.rows.put(keys::part(header.id, keys::run_part::message), said);
  plan_retention_sweep(host, host.definition().retention);
  return begin_side_run(now, host.record, header, stimulus.value_or(payload_record{}));
}

void start(turn& now, home_id home, const start_thread& command) {
  const auto definition =
      stored_definition(read_automation({.value = command.resolved, .is_stored = true}, {}))
          .definition;
  if (!may_set_autonomy(now, definition.autonomy))
    return;
  auto warnings = command.warnings;
  for (auto& call :
       forbidden_calls(now.workspaces->at(now.caller->workspace), definition, {}, false))
    warnings.push_back(
        {call.path.starts_with("steps") ? "tools" : call.path, std::move(call.message)});
  automation_turn host{now, new_automation(now, home)};
  host.record.version = 1;
  host.record.is_private = !command.shared;
  now.rows.put(keys::automation(host.id()), host.record);
  now.rows.put(keys::version(host.id(), 1),
               saved_definition{1, now.now, *now.caller, to_json(command.resolved)});
  auto title = command.title.empty() ? command.text : command.title;
  now.workspaces->at(host.record.workspace).secrets()->hide(title);
  const auto thread = new_thread(now.rows, host.record, {host.next_stamp(), host.id()},
                                 title.empty() ? "New thread" : on_one_line(title), now.now);
  now.rows.put(keys::thread(thread.id), thread);
  object_writer view{view_thread(host.record, thread)};
  view.text_or_null(
      "run_id",
      command.text.empty()
          ? ""
          : to_string(start_reply(host, thread, {command.text, now.caller->email}, false).id));
  host.save();
  now.respond(201, with_warnings(view.finish(), &warnings));
}

void handle(automation_turn& host, thread_record& thread, const message_thread& command) {
  auto& now = host.now;
  if (thread.waiting.size() >= most_waiting_messages)
    return now.refuse(429, fmt::format("{} runs already wait for this thread. Try again later.",
                                       thread.waiting.size()));
  now.reply = answer_with_run(202, now.rows, now.node,
                              start_reply(host, thread, {command.text, now.caller->email}, false));
}

void handle(automation_turn& host, thread_record& thread, const change_thread& command) {
  auto& now = host.now;
  if (command.shared == host.record.is_private) {
    if (!may_manage(host))
      return;
    host.record.is_private = !host.record.is_private;
    now.rows.put(keys::automation(host.id()), host.record);
    now.audit(host.record.workspace, host.record.is_private ? "thread.unshared" : "thread.shared",
              to_string(thread.id));
  }
  thread.title = command.title.value_or(thread.title);
  now.workspaces->at(host.record.workspace).secrets()->hide(thread.title);
  thread.archived = command.archived.value_or(thread.archived);
  now.rows.put(keys::thread(thread.id), thread);
  now.respond(200, view_thread(host.record, thread));
}

void handle(automation_turn& host, thread_record& thread, const delete_thread& /*command*/) {
  if (!may_manage(host))
    return;
  host.record.state = automation_state::deleted;
  host.now.rows.put(keys::automation(host.id()), host.record);
  host.now.audit(host.record.workspace, "thread.deleted", to_string(thread.id));
  begin_deletion(host);
  host.now.respond(204, {});
}

} // namespace reeve
