#include "net/gateway/large_runs.hpp"

#include "net/gateway/arguments.hpp"
#include "net/gateway/waiting.hpp"
#include "runtime/automation/preparing.hpp"
#include "runtime/automation/starting.hpp"

namespace reeve::api {

void start_large_run(api_call& call, body_files given) {
  auto envelope = keeping(std::move(given.pin), envelope_for_new_run(call));
  auto body = take_body(call);
  auto value = decode_or_refuse(body);
  const auto automation = call.automation_named(call.names.front());
  auto& node = call.core().node();
  const recipient to{automation.id, automation.version,
                     node.definitions().get(call.rows(), automation.id, automation.version)};
  const auto workspace = call.home();
  const auto headers = to_json(public_headers(call.incoming().headers));
  const trigger_facts trigger{trigger_type::on_demand, call.core().now()};

  start_run command{.name = call.names.front(), .dry_run = query_flag(call, "dry_run")};
  const auto& inputs = to.version->definition.inputs;
  new_blobs made;
  {
    // A later version may have other `inputs`, so the payload is kept as it came in any case.
    payload_preparer came{
        node,
        call.rows(),
        *workspace,
        {.body = stored_body::of(std::move(body)), .headers = headers, .files = given.files},
        value,
        {&to, 1}};
    command.data.stored = came.stored_for(to);
    if (inputs.empty())
      command.prepared = came.prepare(to, trigger);
    made = came.blobs();
  }
  if (!inputs.empty()) {
    if (const auto data = with_inputs(inputs, std::move(value), headers, given.files)) {
      payload_preparer filled{node, call.rows(), *workspace, data->stored, *data->value, {&to, 1}};
      command.prepared = filled.prepare(to, trigger);
      made.insert(filled.blobs().begin(), filled.blobs().end());
    } else if (envelope.claim) {
      // An earlier version may have taken this request, and only the decision can tell.
      command.prepared = std::make_shared<prepared_payload>();
    } else {
      refuse(422, unfit_for_inputs, data.error());
    }
  }
  tell_automation(call, std::move(command), keeping(store_blobs(call, made), std::move(envelope)));
}

} // namespace reeve::api
