#include "net/gateway/saving.hpp"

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

void add_warnings(save_request& save, const findings& more) {
  save.warnings.insert(save.warnings.end(), more.begin(), more.end());
}

} // namespace reeve::api
