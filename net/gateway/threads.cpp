#include "runtime/api/threads.hpp"
#include "actors/entropy.hpp"
#include "net/gateway/handlers.hpp"
#include "net/gateway/people.hpp"
#include "net/gateway/saving.hpp"
#include "net/gateway/waiting.hpp"
#include "runtime/threads/store.hpp"

#include "net/gateway/sending.hpp"
#include "net/gateway/tiers.hpp"
#include "runtime/expression/patterns.hpp"
#include "runtime/steps/table.hpp"
#include <algorithm>
#include <iterator>

namespace reeve::api {
namespace {

thread_id thread_in_path(const api_call& call) {
  const auto id = parse_thread_id(call.names.front());
  if (!id)
    refuse_unknown("thread", call.names.front());
  return *id;
}

found_thread thread_named(const api_call& call) {
  auto found =
      find_thread(call.rows(), call.workspace(), call.caller->number, thread_in_path(call));
  if (!found)
    refuse_unknown("thread", call.names.front());
  return *std::move(found);
}

void tell_host(const api_call& call, const auto& command, message_envelope envelope) {
  call.core().send(
      automation_message{home_of(command.thread.automation), command, std::move(envelope)});
}

start_thread read_new_thread(const api_call& call) {
  const pattern_tally patterns{pattern_tally::source::being_saved};
  start_thread command;
  json::object definition{{"name", "thread"}, {"prompt", "Reply to the message."}};
  read_fields(call, [&](reading::object_reader& body) {
    command.title = read_label(body.get("title")).value_or("");
    command.text = read_message(body.get("text"));
    command.shared = body.get("shared").flag().value_or(false);
    for (const auto* key : {"model", "tools", "sandbox", "autonomy", "guardrails", "budget"})
      if (const auto setting = body.get(key))
        definition[key] = setting.value();
  });
  // A body that is not JSON is read as `{text}`, which would silently drop a mistyped body's
  // settings.
  if (!command.text.empty() && call.incoming().body.ends_with(command.text))
    refuse(400, R"(The body is not JSON. Send an object such as {"text": "Hello"}.)");
  const auto* daily = member(definition["budget"], "daily_usd");
  const bool names_daily_cap = daily != nullptr && !daily->is_null();
  auto read = read_automation({std::move(definition)}, {});
  if (!read)
    refuse(422, "The body is not valid.", read.error());
  if (names_daily_cap && read->definition.budget.daily)
    refuse(422, "The body is not valid.",
           {{"budget.daily_usd", "a thread has no daily cap; `cost_usd` holds for each reply"}});
  read->resolved.at("budget").as_object().erase("daily_usd");
  command.resolved = std::move(read->resolved);
  command.warnings = unmet(*call.home(), read->references, call.caller->is_admin());
  std::ranges::move(doubts_about(*call.home(), read->definition),
                    std::back_inserter(command.warnings));
  return command;
}

void tell_new_host(const api_call& call, start_thread command) {
  auto envelope = call.envelope();
  // The home follows from the idempotency key, so that a repeated request reaches the same actor.
  const auto home = home_of(call.workspace(), envelope.claim ? envelope.claim->digest
                                                             : random_bytes(token_entropy_bytes));
  call.core().send(automation_message{home, std::move(command), std::move(envelope)});
}

} // namespace

void get_threads(api_call& call) {
  call.reply(list_threads(call.rows(), *call.caller,
                          {query_flag(call, "automations"), query_flag(call, "archived")},
                          query_page(call)));
}

void post_thread(api_call& call) {
  run_metered(call, [](api_call& same, row_source& /*rows*/) {
    return [command = read_new_thread(same)](api_call& again) mutable {
      tell_new_host(again, std::move(command));
    };
  });
}

void get_thread(api_call& call) {
  const auto [host, thread] = thread_named(call);
  call.reply(200, view_thread(host, thread));
}

void patch_thread(api_call& call) {
  change_thread command{thread_in_path(call)};
  read_fields(call, [&](reading::object_reader& body) {
    command.title = read_label(body.get("title"));
    command.shared = body.get("shared").flag();
    command.archived = body.get("archived").flag();
    for (const auto* shown :
         {"id", "automation", "created_by", "status", "last_run_id", "pull_requests", "cost_usd",
          "cost_by_automation", "created_at", "updated_at", "run_id", "warnings"})
      body.drop(shown);
  });
  tell_host(call, command, call.envelope());
}

void erase_thread(api_call& call) {
  tell_host(call, delete_thread{thread_in_path(call)}, call.envelope());
}

void get_thread_messages(api_call& call) {
  send_page(call, [thread = thread_named(call).record, wanted = query_page(call)](
                      row_source& rows) { return list_thread_messages(rows, thread, wanted); });
}

void post_thread_message(api_call& call) {
  message_thread command{thread_in_path(call)};
  read_fields(call, [&](reading::object_reader& body) {
    command.text = read_message(body.require("text"));
  });
  tell_host(call, command, envelope_for_new_run(call));
}

} // namespace reeve::api
