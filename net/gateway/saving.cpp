#include "net/gateway/saving.hpp"

#include "runtime/api/definitions.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/work.hpp"

#include <algorithm>

namespace reeve::api {

void refuse_definition(const api_call& call, const diagnostics& errors) {
  if (query_flag(call, "dry_run") && query_flag(call, "draft"))
    throw refusal{server_response{202, R"({"errors":)" + view_diagnostics(errors) + "}"}};
  refuse(422, "The definition is not valid.", errors);
}

document read_document(const api_call& call) {
  const auto text = inflate_body(copy_body(call));
  if (!text)
    refuse(http_status(text.error().code), text.error().message);
  // The YAML parser reports nothing itself, and refuses a document that is past the limit.
  constexpr std::size_t work_for_byte = 100;
  constexpr std::size_t memory_for_byte = 64;
  spend_work(text->size() * work_for_byte);
  expect_memory(std::min(text->size(), limits::definition_bytes) * memory_for_byte);
  auto documents = read_documents(*text);
  if (!documents)
    refuse_definition(call, documents.error());
  if (documents->empty())
    refuse_definition(call, {{"", "the body is empty; send a definition in YAML or JSON"}});
  if (documents->size() > 1)
    refuse_definition(call, {{"", "a PUT takes one document; use `reeve apply -f FILE` for several",
                              documents->at(1).line_of("")}});
  return std::move(documents->front());
}

void add_warnings(save_request& save, const diagnostics& more) {
  save.warnings.insert(save.warnings.end(), more.begin(), more.end());
}

} // namespace reeve::api
