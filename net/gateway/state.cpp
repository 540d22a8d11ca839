// An automation's state, and the keys of its `once_by`.

#include "runtime/api/state.hpp"
#include "net/gateway/arguments.hpp"
#include "net/gateway/handlers.hpp"
#include "net/gateway/readable_files.hpp"
#include "net/gateway/sending.hpp"
#include "runtime/base/file_value.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/run/key_templates.hpp"

#include <fmt/core.h>

namespace reeve::api {

void get_state(api_call& call) {
  send_page(call, [id = call.automation_named(call.names.front()).id, now = call.core().now(),
                   wanted = query_page(call)](row_source& rows) {
    return list_state(rows, id, now, wanted);
  });
}

void get_state_key(api_call& call) {
  send_made(call, [call, id = call.automation_named(call.names.front()).id](row_source& rows) {
    const auto& key = call.names.at(1);
    const auto record = load<state_record>(rows, keys::state(id, keys::digest_of_key(key)));
    if (!record || record->expires_at <= call.core().now())
      refuse_unknown("key", key);
    return view_state(rows, *record);
  });
}

void put_state_key(api_call& call) {
  change_state command{call.names.front(), call.names.at(1)};
  if (const auto wrong = check_key(command.key))
    refuse(422, "That cannot be a key.", {{"key", wrong->message}});
  read_fields(call, [&](reading::object_reader& body) {
    const auto value = body.get_even_null("value");
    if (!value)
      body.whole().child("value", nullptr).refuse("this is required, as in {\"value\": 3}");
    else if (to_json(value.value()).size() > limits::state_value_bytes)
      value.refuse(fmt::format("a value may have {} MB at most",
                               limits::state_value_bytes / limits::megabyte));
    else
      command.value.emplace(value.value());
    command.ttl = body.get("ttl").positive_span();
  });
  if (const auto& value = command.value.value(); !files_in(value).empty()) {
    // The state may by now be all that holds a file which stays in it.
    auto before =
        load<state_record>(call.rows(), keys::state(call.automation_named(command.name).id,
                                                    keys::digest_of_key(command.key)));
    auto known = before ? std::move(before->files) : std::vector<stored_file>{};
    if (!call.caller->is_admin())
      drop_sealed(known);
    command.files = find_given_files(call, value, known);
  }
  tell_automation(call, std::move(command), call.envelope());
}

void erase_state_key(api_call& call) {
  tell_automation(call, change_state{call.names.front(), call.names.at(1)}, call.envelope());
}

void get_once_keys(api_call& call) {
  send_page(call, [id = call.automation_named(call.names.front()).id,
                   step = std::string{query_text(call, "step").value_or("")},
                   status = query_choice<once_status>(call, "status"), now = call.core().now(),
                   wanted = query_page(call)](row_source& rows) {
    return list_once_keys(rows, id, step, status, now, wanted);
  });
}

void erase_once_key(api_call& call) {
  tell_automation(call, free_once_key{call.names.front(), call.names.at(1), call.names.at(2)},
                  call.envelope());
}

} // namespace reeve::api
