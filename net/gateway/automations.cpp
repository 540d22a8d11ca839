#include "net/entropy.hpp"
#include "net/gateway/arguments.hpp"
#include "net/gateway/handlers.hpp"
#include "net/gateway/saving.hpp"

namespace reeve::api {
namespace {

std::string entropy_for_tokens() {
  return random_bytes(2 * token_entropy_bytes);
}

void tell(const api_call& call, automation_command command) {
  tell_automation(call, std::move(command), call.cover());
}

} // namespace

void get_automations(api_call& call) {
  call.reply(list_automations(call.rows(), call.workspace(), call.core().now(), query_page(call)));
}

void put_automation(api_call& call) {
  auto read = read_automation(read_document(call), {call.names.front(), call.api->min_interval});
  if (!read)
    refuse_definition(read.error());
  auto save = to_save_request(call, *read);
  if (const auto* hook = std::get_if<webhook_stimulus>(&read->definition.stimulus))
    add_credential(save, hook->signing_secret, "stimulus.signing_secret");
  tell(call, save_automation{std::move(save),
                             std::make_shared<automation_definition>(std::move(read->definition)),
                             entropy_for_tokens()});
}

void get_automation(api_call& call) {
  tell(call, show_automation{call.names.front()});
}

void erase_automation(api_call& call) {
  tell(call,
       delete_automation{call.names.front(), std::string{call.incoming().header("if-match")}});
}

void pause_automation(api_call& call) {
  tell(call, set_paused{call.names.front(), true});
}

void resume_automation(api_call& call) {
  tell(call, set_paused{call.names.front(), false});
}

void get_versions(api_call& call) {
  call.reply(
      list_versions(call.rows(), call.automation_named(call.names.front()).id, query_page(call)));
}

void get_webhook(api_call& call) {
  tell(call, show_webhook{call.names.front()});
}

void rotate_webhook(api_call& call) {
  tell(call, show_webhook{call.names.front(), entropy_for_tokens()});
}

} // namespace reeve::api
