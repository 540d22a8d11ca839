#include "net/gateway/arguments.hpp"
#include "net/gateway/handlers.hpp"
#include "net/gateway/sending.hpp"
#include "net/gateway/waiting.hpp"
#include "runtime/api/checks.hpp"
#include "runtime/rows/codec.hpp"
#include "runtime/watcher/chat.hpp"

namespace reeve::api {
namespace {

constexpr duration usual_wait_for_reply = std::chrono::minutes{2};

/// The reply is the check: 200 once it has an outcome, and 202 until then.
void ask_watcher(const api_call& call, automation_id automation, watcher_command command,
                 duration patience) {
  auto envelope = call.envelope([call, patience](response given) {
    if (!given.run)
      return call.exchange->reply(to_response(std::move(given)));
    reply_when(call, *given.run, patience,
               [id = *given.run](const api_call& again, bool time_is_up) -> api_call::handler {
                 const auto owner = find_automation(again.rows(), id.automation);
                 const auto check = load<check_record>(again.rows(), keys::check(id));
                 if (!owner || !check)
                   refuse_unknown("check", to_string(id));
                 if (!check->ended_at && !time_is_up)
                   return {};
                 return [status = check->ended_at ? 200 : 202,
                         view = view_check(id, *check, owner->name)](api_call& same) {
                   same.reply(status, view);
                 };
               });
  });
  call.core().send(watcher_message{automation, std::move(command), std::move(envelope)});
}

std::string text_in_body(const api_call& call) {
  std::string text;
  read_fields(call,
              [&](reading::object_reader& body) { text = read_message(body.require("text")); });
  return text;
}

void send_message(const api_call& call, automation_id automation, std::string text) {
  ask_watcher(call, automation, message_watcher{std::move(text)},
              query_wait(call).value_or(usual_wait_for_reply));
}

void send_checks(api_call& call, check_choice shown) {
  send_page(call, [automation = call.automation_named(call.names.front()), shown,
                   wanted = query_page(call)](row_source& rows) {
    return list_checks(rows, automation, shown, wanted);
  });
}

} // namespace

void get_checks(api_call& call) {
  send_checks(call, query_flag(call, "quiet") ? check_choice::all : check_choice::telling);
}

void post_check(api_call& call) {
  ask_watcher(call, call.automation_named(call.names.front()).id, check_now{},
              query_wait(call).value_or(duration{}));
}

void get_notes(api_call& call) {
  call.reply(
      list_notes(call.rows(), call.automation_named(call.names.front()).id, query_page(call)));
}

void erase_note(api_call& call) {
  const auto automation = call.automation_named(call.names.front()).id;
  const auto& id = call.names.at(1);
  const auto number = whole_number(std::string_view{id}.substr(id.find('_') + 1));
  if (!number || note_id(*number) != id)
    refuse_unknown("note", id);
  call.core().send(watcher_message{automation, forget_note{*number}, call.envelope()});
}

void get_messages(api_call& call) {
  send_checks(call, check_choice::messages);
}

void post_message(api_call& call) {
  const auto automation = call.automation_named(call.names.front()).id;
  send_message(call, automation, text_in_body(call));
}

void post_chat(api_call& call) {
  auto routed = route_chat(text_in_body(call), watchers_in_chat(call.rows(), call.workspace()));
  if (!routed)
    refuse(404, routed.error().message);
  send_message(call, routed->automation, std::move(routed->text));
}

} // namespace reeve::api
