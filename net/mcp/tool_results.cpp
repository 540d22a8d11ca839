#include "net/mcp/tool_results.hpp"

#include "net/mcp/messages.hpp"
#include "runtime/base/text.hpp"
#include "runtime/formats/folder_paths.hpp"
#include "runtime/formats/url.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace reeve::mcp {
namespace {

constexpr std::size_t placeholder_characters = 500;

std::string placeholder(std::string_view type, std::string_view detail) {
  const auto text = detail.empty() ? std::string{type} : fmt::format("{}: {}", type, detail);
  return '[' + shorten(text, placeholder_characters) + ']';
}

std::string as_text(const json::value& block) {
  const auto type = text_member(block, "type");
  if (type == "text")
    return std::string{text_member(block, "text")};
  if (const auto* resource = member(block, "resource"))
    return member(*resource, "text") != nullptr ? std::string{text_member(*resource, "text")}
                                                : placeholder(type, text_member(*resource, "uri"));
  if (type == "resource_link")
    return fmt::format("[{}: {}]", type, text_member(block, "uri"));
  return placeholder(type, text_member(block, "mimeType"));
}

/// The last name in a resource's address. Empty if it has none that could be a file's.
std::string filename_in(std::string_view uri) {
  uri = uri.substr(0, uri.find_first_of("?#"));
  auto name = percent_decode(uri.substr(uri.find_last_of("/:") + 1));
  return is_file_name(name) && is_valid_utf8(name) ? name : "";
}

/// None unless the block is an image, a sound or a binary resource.
std::optional<json::object> file_in(const json::value& block) {
  const auto* resource = member(block, "resource");
  const auto& about = resource != nullptr ? *resource : block;
  const auto* data = member(about, resource != nullptr ? "blob" : "data");
  if (data == nullptr || data->is_null() || text_member(block, "type") == "text")
    return std::nullopt;
  return json::object{{"filename", filename_in(text_member(about, "uri"))},
                      {"content_type", text_member(about, "mimeType")},
                      {"data", *data}};
}

/// Binary content goes to `files`, if that is given.
std::string text_of(const json::array& content, json::array* files) {
  std::string text;
  bool is_first = true;
  for (const auto& block : content) {
    if (auto file = files != nullptr ? file_in(block) : std::nullopt)
      files->push_back(*std::move(file));
    else
      text.append(std::exchange(is_first, false) ? "" : "\n").append(as_text(block));
  }
  return text;
}

} // namespace

mcp_reply refusal(std::string_view why) {
  return {.value = json::value(why), .is_error = true};
}

mcp_reply read_tool_result(const json::value& outcome, bool declined_question) {
  const auto* structured = member(outcome, "structuredContent");
  const bool is_structured = structured != nullptr && !structured->is_null();
  const auto& content = list_member(outcome, "content");
  if (!is_true(outcome, "isError")) {
    json::array files;
    const auto text = text_of(content, &files);
    mcp_reply reply{.value = is_structured ? *structured : json::value(text),
                    .is_structured = is_structured,
                    .has_files = !files.empty()};
    if (reply.has_files) {
      json::object both;
      both["value"] = std::move(reply.value);
      both["files"] = std::move(files);
      reply.value = std::move(both);
    }
    if (declined_question)
      reply.warning = "the tool asked a question, and went on after Reeve declined it";
    return reply;
  }
  if (const auto text = text_of(content, nullptr); !text.empty())
    return refusal(text);
  return refusal(is_structured ? to_json(*structured) : "the tool failed without saying why");
}

bool wants_input(const json::value& outcome) {
  return text_member(outcome, "resultType") == "input_required";
}

bool asks_person(const json::value& outcome) {
  const auto* requests = member(outcome, "inputRequests");
  return requests != nullptr && requests->is_object() &&
         std::ranges::any_of(requests->get_object(), [](const auto& request) {
           return text_member(request.value(), "method") == "elicitation/create";
         });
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
