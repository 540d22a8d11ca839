#pragma once

#include "net/gateway/api_call.hpp"

/// What a PUT has in common, whatever it saves.
namespace reeve::api {

/// The body, as one JSON or YAML document.
document read_document(const api_call& call);

[[noreturn]] void refuse_definition(const findings& errors);

/// Also warns of each model and secret that is used and does not exist.
save_request to_save_request(const api_call& call, json::value resolved, findings warnings,
                             const std::vector<reference>& references);

template <class Definition>
save_request to_save_request(const api_call& call, const checked<Definition>& read) {
  return to_save_request(call, read.resolved, read.warnings, read.references);
}

void add_credential(save_request& save, const credential& given, std::string path);

} // namespace reeve::api
