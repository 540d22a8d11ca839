#include "net/gateway/arguments.hpp"
#include "net/gateway/handlers.hpp"
#include "net/gateway/saving.hpp"
#include "runtime/definition/secret.hpp"
#include "runtime/views/definitions.hpp"

namespace reeve::api {
namespace {

/// The path has the kind's name in the plural.
resource_kind kind_of(const api_call& call) {
  const auto& plural = call.incoming().segments.at(1);
  return named<resource_kind>(plural.substr(0, plural.size() - 1)).value();
}

save_request model_to_save(const api_call& call) {
  const auto read = read_model(read_document(call), call.names.front());
  if (!read)
    refuse_definition(read.error());
  auto save = to_save_request(call, *read);
  add_credential(save, read->definition.api_key, "api_key");
  return save;
}

save_request secret_to_save(const api_call& call) {
  const auto read = read_secret(read_document(call), call.names.front());
  if (!read)
    refuse_definition(read.error());
  auto save =
      to_save_request(call, json::object{{"name", read->name}, {"shared", read->shared}}, {}, {});
  add_credential(save, {.inline_text = read->value.value_or(std::string{hidden_credential})},
                 "value");
  return save;
}

} // namespace

void get_resources(api_call& call) {
  call.reply(list_resources(*call.core().node().workspaces(), call.workspace(), kind_of(call),
                            query_page(call)));
}

void put_resource(api_call& call) {
  const auto kind = kind_of(call);
  auto save = kind == resource_kind::model ? model_to_save(call) : secret_to_save(call);
  call.core().send(
      workspace_message{call.workspace(), save_resource{kind, std::move(save)}, call.cover()});
}

void get_resource(api_call& call) {
  const auto workspaces = call.core().node().workspaces();
  const auto* found = workspaces->find(call.workspace(), kind_of(call), call.names.front());
  if (found == nullptr)
    refuse_unknown(name_of(kind_of(call)), call.names.front());
  call.line->reply(to_response(
      {.body = view_resource(found->record), .version = found->record.current.version}));
}

void erase_resource(api_call& call) {
  call.core().send(
      workspace_message{call.workspace(),
                        delete_resource{kind_of(call), call.names.front(),
                                        std::string{call.incoming().header("if-match")}},
                        call.cover()});
}

} // namespace reeve::api
