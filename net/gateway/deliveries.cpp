#include "runtime/api/deliveries.hpp"
#include "net/gateway/arguments.hpp"
#include "net/gateway/handlers.hpp"
#include "net/gateway/run_replies.hpp"
#include "net/gateway/sending.hpp"
#include "net/gateway/waiting.hpp"
#include "runtime/api/run_values.hpp"

namespace reeve::api {
namespace {

delivery_id delivery_in_path(const api_call& call) {
  const auto id = parse_delivery_id(call.names.front());
  if (!id)
    refuse_unknown("delivery", call.names.front());
  return *id;
}

struct found_delivery {
  delivery_id id;
  delivery_record record;
  std::string automation;
};

found_delivery delivery_named(const api_call& call) {
  const auto id = delivery_in_path(call);
  const auto automation = find_automation(call.rows(), id.automation);
  const auto delivery = automation && automation->workspace == call.workspace()
                            ? find_delivery(call.rows(), id, call.core().now())
                            : std::nullopt;
  if (!delivery)
    refuse_unknown("delivery", call.names.front());
  return {id, *delivery, automation->name};
}

} // namespace

void get_deliveries(api_call& call) {
  call.reply(list_deliveries(call.rows(), call.automation_named(call.names.front()),
                             query_choice<delivery_outcome>(call, "outcome"), call.core().now(),
                             query_page(call)));
}

void get_delivery(api_call& call) {
  send_made(call, [found = delivery_named(call), secrets = call.home()->secrets(),
                   most = query_preview(call)](row_source& rows) {
    return view_whole_delivery(rows, found.id, found.record, found.automation, *secrets, most);
  });
}

void get_delivery_payload(api_call& call) {
  send_made(call,
            [found = delivery_named(call), secrets = call.home()->secrets()](row_source& rows) {
              const auto stored = payload_of(rows, found.id, found.record);
              if (!stored)
                refuse(409, "The body of this delivery was not kept.");
              return show_payload(rows, stored->body, *secrets);
            });
}

void post_replay(api_call& call) {
  const auto id = delivery_in_path(call);
  call.core().send(automation_message{home_of(id.automation),
                                      replay_delivery{id, query_flag(call, "dry_run")},
                                      envelope_for_new_run(call)});
}

} // namespace reeve::api
