#include "net/gateway/arguments.hpp"
#include "net/gateway/handlers.hpp"
#include "net/gateway/saving.hpp"
#include "net/gateway/sending.hpp"
#include "net/gateway/tiers.hpp"
#include "runtime/api/definitions.hpp"
#include "runtime/api/dispatches.hpp"
#include "runtime/cache/stored_definitions.hpp"
#include "runtime/definition/connector.hpp"
#include "runtime/definition/model.hpp"
#include "runtime/definition/secret.hpp"
#include "runtime/definition/subscription.hpp"
#include "runtime/definition/variable.hpp"
#include "runtime/expression/patterns.hpp"

namespace reeve::api {
namespace {

/// The path has the kind's name in the plural.
resource_kind kind_of(const api_call& call) {
  const auto& plural = call.incoming().segments.at(1);
  return named<resource_kind>(plural.substr(0, plural.size() - 1)).value();
}

template <class Definition>
checked<Definition> valid(const api_call& call, result<checked<Definition>, diagnostics> read) {
  if (!read)
    refuse_definition(call, read.error());
  return *std::move(read);
}

save_request subscription_to_save(const api_call& call,
                                  const checked<subscription_definition>& read) {
  auto save = to_save_request(call, read);
  const auto workspace = call.home();
  const auto* through = workspace->find(resource_kind::connector, read.definition.connector);
  if (through != nullptr && !through->connector->capabilities.slack_app)
    save.warnings.push_back(
        {"connector", "notices go through a connector of type slack, and this is none"});
  else if (through != nullptr && !through->connector->signing_secret.given() &&
           read.definition.asks_people())
    save.warnings.push_back({"connector",
                             "the buttons of an approval do nothing until the connector has a "
                             "`signing_secret`, and Slack has its `events_url`"});
  return save;
}

save_request resource_to_save(const api_call& call, resource_kind kind) {
  const pattern_tally patterns{pattern_tally::source::being_saved};
  auto source = read_document(call);
  source.variables = call.home()->variables;
  const auto& name = call.names.front();
  if (kind == resource_kind::variable)
    return to_save_request(call, valid(call, read_variable(source, name)));
  if (kind == resource_kind::secret)
    return to_save_request(call, valid(call, read_secret(source, name)));
  if (kind == resource_kind::model)
    return to_save_request(call, valid(call, read_model(source, name)));
  if (kind == resource_kind::subscription)
    return subscription_to_save(call, valid(call, read_subscription(source, name)));
  const auto read = valid(call, read_connector(source, name));
  if (!read.definition.command.empty() && !call.caller->is_operator)
    refuse(403, "Only the server's operator may save a `command`, since it runs on the server. "
                "Give the MCP server's `url` instead.");
  return to_save_request(call, read);
}

} // namespace

void get_resources(api_call& call) {
  const auto workspace = call.home();
  std::vector<dated_view> views;
  for (const auto* entry : workspace->all(kind_of(call)))
    views.push_back({entry->record.created_at, entry->record.name,
                     view_resource(entry->record, entry->fault, call.core().node(), *call.caller)});
  call.reply(list_views(views, query_page(call)));
}

void put_resource(api_call& call) {
  run_metered(call, [kind = kind_of(call)](api_call& same, row_source& /*rows*/) {
    auto save = resource_to_save(same, kind);
    // A definition that the operator saves may use a private address.
    if (kind != resource_kind::secret && kind != resource_kind::variable)
      save.rests_on = save_request::authority::server_operator;
    return [kind, save = std::move(save)](api_call& again) mutable {
      tell_workspace(again, save_resource{kind, std::move(save)});
    };
  });
}

void get_resource(api_call& call) {
  const auto workspace = call.home();
  const auto* found = workspace->find(kind_of(call), call.names.front());
  if (found == nullptr)
    refuse_unknown(name_of(kind_of(call)), call.names.front());
  call.exchange->reply(to_response(
      {.body = view_resource(found->record, found->fault, call.core().node(), *call.caller),
       .version = tag_of(found->record.current)}));
}

void get_dispatches(api_call& call) {
  if (call.home()->find(kind_of(call), call.names.front()) == nullptr)
    refuse_unknown(name_of(kind_of(call)), call.names.front());
  send_page(call, [call, now = call.core().now(), wanted = query_page(call)](row_source& rows) {
    return list_dispatches(rows, {call.workspace(), kind_of(call), call.names.front()}, now,
                           wanted);
  });
}

void erase_resource(api_call& call) {
  tell_workspace(call, delete_resource{kind_of(call), call.names.front(),
                                       std::string{call.incoming().header("if-match")}});
}

} // namespace reeve::api
