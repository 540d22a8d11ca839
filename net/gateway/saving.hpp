#pragma once

#include "net/gateway/arguments.hpp"
#include "runtime/access/needs.hpp"

/// What a PUT has in common, whatever it saves.
namespace reeve::api {

/// The body, as one JSON or YAML document. It stays in the request.
document read_document(const api_call& call);

[[noreturn]] void refuse_definition(const api_call& call, const diagnostics& errors);

void add_warnings(save_request& save, const diagnostics& more);

/// Also warns of what the definition needs and the workspace lacks.
template <class Definition>
save_request to_save_request(const api_call& call, const checked<Definition>& read) {
  save_request save{.name = call.names.front(),
                    .resolved = read.resolved,
                    .credentials = read.credentials,
                    .credential_paths = read.credential_paths,
                    .warnings = read.warnings,
                    .if_match = std::string{call.incoming().header("if-match")},
                    .dry_run = query_flag(call, "dry_run"),
                    .only_creates = call.incoming().header("if-none-match") == "*"};
  for (const auto& written : read.scripts)
    if (written.first_line > 0)
      save.code_lines.push_back({written.path, written.first_line});
  add_warnings(save, unmet(*call.home(), read.references, true));
  return save;
}

} // namespace reeve::api
