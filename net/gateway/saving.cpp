#include "net/gateway/saving.hpp"

#include "net/gateway/arguments.hpp"

namespace reeve::api {

void refuse_definition(const findings& errors) {
  refuse(422, "The definition is not valid.", errors);
}

document read_document(const api_call& call) {
  const auto text = inflate_body(take_body(call));
  if (!text)
    refuse(text.error().status, text.error().message);
  auto documents = read_documents(*text);
  if (!documents)
    refuse_definition(documents.error());
  if (documents->empty())
    refuse_definition({{"", "the body is empty; send a definition in YAML or JSON"}});
  if (documents->size() > 1)
    refuse_definition({{"", "a PUT takes one document; use `reeve apply -f FILE` for several",
                        documents->at(1).line_of("")}});
  return std::move(documents->front());
}

save_request to_save_request(const api_call& call, json::value resolved, findings warnings,
                             const std::vector<reference>& references) {
  for (auto& missing : call.core().node().workspaces()->unmet(call.workspace(), references))
    warnings.push_back(std::move(missing));
  return {.name = call.names.front(),
          .resolved = std::move(resolved),
          .warnings = std::move(warnings),
          .if_match = std::string{call.incoming().header("if-match")},
          .dry_run = query_flag(call, "dry_run")};
}

void add_credential(save_request& save, const credential& given, std::string path) {
  if (!given.inline_text.empty())
    save.credential = given.inline_text;
  save.credential_path = std::move(path);
}

} // namespace reeve::api
