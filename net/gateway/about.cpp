#include "net/gateway/embedded.hpp"
#include "net/gateway/handlers.hpp"
#include "net/gateway/openapi.hpp"
#include "runtime/base/object_writer.hpp"
#include "runtime/definition/data_names.hpp"
#include "runtime/kernel/operations.hpp"

namespace reeve {

/// The build makes this from openapi.yaml.
std::string_view openapi_yaml();

namespace api {
namespace {

json::value definition_schema() {
  return with_data_names(
      read_documents(find_embedded(data_files(), "schema.yaml")->bytes)->at(0).value);
}

} // namespace

void get_root(api_call& call) {
  call.reply(200, object_writer{}
                      .text("name", "Reeve")
                      .text("version", REEVE_VERSION)
                      .text("api", "/openapi.json")
                      .finish());
}

void get_health(api_call& call) {
  if (const auto found = call.core().admin().find_stall(); found && found->needs_restart)
    refuse(503, found->reason);
  call.reply(200, R"({"status":"ok"})");
}

void get_readiness(api_call& call) {
  require_current(call);
  if (const auto found = call.core().admin().find_stall())
    refuse(503, found->reason);
  if (!call.core().admin().is_ready())
    refuse(503, "This node is draining, or has stopped taking work. Send requests to another.");
  get_health(call);
}

void get_openapi(api_call& call) {
  static const auto text =
      to_json(bundle_openapi(read_documents(openapi_yaml())->at(0).value, definition_schema()));
  call.reply(200, text);
}

void get_schema(api_call& call) {
  static const auto text = to_json(definition_schema());
  // Editors that run in a browser fetch it from their own origin.
  call.exchange->reply({.body = text, .headers = {{"Access-Control-Allow-Origin", "*"}}});
}

} // namespace api
} // namespace reeve
