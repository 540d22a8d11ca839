#include "runtime/api/runs.hpp"
#include "net/gateway/arguments.hpp"
#include "net/gateway/handlers.hpp"
#include "net/gateway/large_runs.hpp"
#include "net/gateway/waiting.hpp"

namespace reeve::api {

void post_run(api_call& call) {
  if (call.tier != work_tier::light)
    return start_large_run(call);
  auto envelope = envelope_for_new_run(call);
  auto body = take_body(call);
  auto value = std::make_shared<json::value>(decode_or_refuse(body));
  payload data{{stored_body::of(std::move(body)), to_json(public_headers(call.incoming().headers))},
               std::move(value)};
  tell_automation(call, start_run{call.names.front(), std::move(data), query_flag(call, "dry_run")},
                  std::move(envelope));
}

void get_runs(api_call& call) {
  call.reply(list_runs(call.rows(), query_scope(call), query_choice<run_status>(call, "status"),
                       query_page(call)));
}

void get_run(api_call& call) {
  const auto& id = call.names.front();
  if (const auto patience = query_wait(call))
    return reply_after_waiting(call, call.run_id_named(id), *patience);
  call.exchange->reply(show_run(call, response_code::ok, call.run_named(id)));
}

void get_transcript(api_call& call) {
  const auto wanted = query_page(call);
  const auto run = call.run_named(call.names.front());
  auto last = number_at(wanted.cursor, 0);
  list_page page;
  for (auto& entry : read_transcript(call.rows(), run, last, wanted.limit)) {
    page.items.push_back(std::move(entry.view));
    last = entry.number;
  }
  if (last < run.entries && !page.items.empty())
    append_number(page.next_cursor, last);
  if (page.items.empty() && last < run.entries)
    refuse_if_erased(call, run);
  call.reply(page);
}

void post_cancel(api_call& call) {
  call.core().send(
      run_message{call.run_id_named(call.names.front()), cancel_run{}, call.envelope()});
}

void post_retry(api_call& call) {
  retry_run command{.run = call.run_id_named(call.names.front()),
                    .dry_run = query_flag(call, "dry_run")};
  read_fields(call, [&](reading::object_reader& body) {
    command.from_step = body.get("from_step").text().value_or("");
    command.repeat_writes = body.get("repeat_writes").flag().value_or(false);
  });
  const auto home = home_of(command.run.automation);
  call.core().send(automation_message{home, std::move(command), envelope_for_new_run(call)});
}

void post_event(api_call& call) {
  const auto run = call.run_id_named(call.names.front());
  auto envelope = call.envelope();
  feed_event event{call.names.at(1)};
  if (call.tier == work_tier::light)
    event.data = decode_or_refuse(take_body(call));
  else
    event.unread = stored_body::of(take_body(call));
  const auto bytes = event.unread ? event.unread->bytes.size() : memory_of(event.data);
  envelope.reply = [reply = std::move(envelope.reply),
                    share = claim_event_share(call, run, bytes)](response given) mutable {
    share.reset();
    reply(std::move(given));
  };
  call.core().send(run_message{run, std::move(event), std::move(envelope)});
}

} // namespace reeve::api
