#include "net/mcp/tool_results.hpp"

#include "net/mcp/messages.hpp"
#include "runtime/base/text.hpp"

#include <fmt/core.h>

namespace reeve::mcp {
namespace {

constexpr std::size_t placeholder_characters = 500;

std::string placeholder(std::string_view type, std::string_view detail) {
  const auto words = detail.empty() ? std::string{type} : fmt::format("{}: {}", type, detail);
  return '[' + shorten(words, placeholder_characters) + ']';
}

std::string as_text(const json::value& block) {
  const auto type = text_member(block, "type");
  if (type == "text")
    return std::string{text_member(block, "text")};
  if (const auto* resource = member(block, "resource"))
    return member(*resource, "text") != nullptr ? std::string{text_member(*resource, "text")}
                                                : placeholder(type, text_member(*resource, "uri"));
  return placeholder(type, text_member(block, type == "resource_link" ? "uri" : "mimeType"));
}

std::string text_of(const json::array& content) {
  std::string text;
  for (const auto& block : content)
    text.append(&block == content.begin() ? "" : "\n").append(as_text(block));
  return text;
}

} // namespace

mcp_reply refusal(std::string_view why) {
  return {.value = json::value(why), .is_error = true};
}

mcp_reply read_tool_result(const json::value& outcome) {
  const auto* structured = member(outcome, "structuredContent");
  const bool is_structured = structured != nullptr && !structured->is_null();
  const bool is_error = is_true(outcome, "isError");
  if (is_structured && !is_error)
    return {.value = *structured, .is_structured = true};
  const auto text = text_of(list_member(outcome, "content"));
  if (!is_error)
    return {.value = json::value(text)};
  if (!text.empty())
    return refusal(text);
  return refusal(is_structured ? to_json(*structured) : "the tool failed without saying why");
}

bool wants_input(const json::value& outcome) {
  return text_member(outcome, "resultType") == "input_required";
}

std::optional<fault> supply_input(const json::value& outcome, json::object& params) {
  params.erase("inputResponses");
  params.erase("requestState");
  if (const auto* state = member(outcome, "requestState"))
    params["requestState"] = *state;
  const auto* requests = member(outcome, "inputRequests");
  if (requests == nullptr || !requests->is_object())
    return std::nullopt;
  json::object responses;
  for (const auto& [key, request] : requests->get_object()) {
    const auto method = text_member(request, "method");
    if (method == "elicitation/create")
      responses[key] = json::object{{"action", "decline"}};
    else if (method == "roots/list")
      responses[key] = json::object{{"roots", json::array{}}};
    else
      return fault{fmt::format("the tool needs {}, which Reeve does not offer",
                               shorten(method, placeholder_characters))};
  }
  params["inputResponses"] = std::move(responses);
  return std::nullopt;
}

} // namespace reeve::mcp
