#include "net/gateway/arguments.hpp"
#include "net/gateway/handlers.hpp"
#include "net/gateway/large_runs.hpp"
#include "net/gateway/run_replies.hpp"
#include "net/gateway/sending.hpp"
#include "net/gateway/uploaded_bodies.hpp"
#include "net/gateway/waiting.hpp"
#include "runtime/api/transcripts.hpp"
#include "runtime/base/digest.hpp"

namespace reeve::api {
namespace {

void start_run_with(api_call& call, body_files given) {
  if (call.tier != work_tier::light)
    return start_large_run(call, std::move(given));
  auto envelope = keeping(given.pin, envelope_for_new_run(call));
  auto body = take_body(call);
  auto value = std::make_shared<json::value>(decode_or_refuse(body));
  payload data{{.body = stored_body::of(std::move(body)),
                .headers = to_json(public_headers(call.incoming().headers)),
                .files = std::move(given.files)},
               std::move(value)};
  tell_automation(call, start_run{call.names.front(), std::move(data), query_flag(call, "dry_run")},
                  std::move(envelope));
}

void send_event_with(api_call& call, body_files given) {
  const auto run = call.run_id_named(call.names.front());
  auto envelope = keeping(given.pin, call.envelope());
  feed_event event{.name = call.names.at(1), .files = std::move(given.files)};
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

} // namespace

void post_run(api_call& call) {
  with_given_files(call, start_run_with);
}

void get_runs(api_call& call) {
  call.reply(list_runs(call.rows(), query_scope(call), query_choice<run_status>(call, "status"),
                       query_page(call)));
}

void get_run(api_call& call) {
  const auto& id = call.names.front();
  const auto most = query_preview(call);
  if (const auto patience = query_wait(call))
    return reply_after_waiting(call, call.run_id_named(id), *patience, most);
  send_run(call, response_code::ok, call.run_named(id), most);
}

void get_transcript(api_call& call) {
  const auto wanted = query_page(call);
  const auto most = query_preview(call);
  send_made(call, [call, wanted, most, run = call.run_named(call.names.front())](row_source& rows) {
    const auto first = number_at(wanted.cursor, 0);
    const auto entries = read_transcript(rows, run, first, wanted.limit, most);
    if (entries.empty() && first < run.entries)
      refuse_if_erased(call, run.id);
    streamed_text page;
    page.add(R"({"items":[)");
    for (const auto& entry : entries) {
      page.add(&entry == entries.data() ? "" : ",");
      page.add_stored(entry.view);
    }
    std::string cursor;
    if (!entries.empty() && entries.back().number < run.entries)
      append_number(cursor, entries.back().number);
    page.add(cursor.empty() ? R"(],"next_cursor":null})"
                            : R"(],"next_cursor":")" + to_base32(cursor) + R"("})");
    return std::move(page).join();
  });
}

void post_cancel(api_call& call) {
  const auto run = call.run_id_named(call.names.front());
  auto envelope = call.envelope([call, most = query_preview(call)](response given) {
    // A run that the gateway reads itself may have ended since.
    const auto rule = given.body.empty() ? status_rule::by_run_status : status_rule::as_decided;
    pass_on_run(call, std::move(given), most, rule);
  });
  call.core().send(run_message{run, cancel_run{}, std::move(envelope)});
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
  with_given_files(call, send_event_with);
}

} // namespace reeve::api
