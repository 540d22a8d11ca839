#include "runtime/calls/call_needs.hpp"

#include "runtime/formats/url.hpp"

#include <algorithm>

namespace reeve {
namespace {

std::size_t unless_small(std::size_t bytes) {
  return bytes > small_call_bytes ? bytes : 0;
}

std::size_t bytes_in_pairs(const header_list& pairs) {
  std::size_t bytes = 0;
  for (const auto& [name, value] : pairs)
    bytes += name.size() + value.size();
  return bytes;
}

} // namespace

call_needs needs_of(const http_request& request) {
  // libcurl has copies of the URL and the headers.
  const auto head = 3 * (request.url.size() + bytes_in_pairs(request.headers));
  std::size_t piece = 0;
  for (const auto& file : request.files)
    piece = std::clamp<std::size_t>(file.contents.size, piece, file_piece_bytes);
  return {.destination = origin_of(request.url),
          .bytes = unless_small(head + request.body.size() + piece)};
}

call_needs needs_of(const model_request& request) {
  std::size_t bytes = 0;
  for (const auto& message : request.messages) {
    bytes += message.text.size() + message.verbatim.size();
    for (const auto& made : message.calls)
      bytes += made.arguments.size();
    // In base64: in the request, in its JSON, and in the text of that.
    for (const auto& attached : message.files)
      bytes += 4 * attached.file.contents.size;
  }
  for (const auto& tool : request.tools)
    bytes += tool.description.size() + tool.schema.size();
  return {.destination = origin_of(request.base_url), .bytes = unless_small(bytes)};
}

call_needs needs_of(const mcp_request& request) {
  std::size_t bytes = 0;
  for (const auto& argument : request.arguments)
    bytes += argument.key().size() + memory_of(argument.value());
  const auto& server = request.endpoint;
  // An attempt keeps the arguments, its message, and the text of that.
  return {.destination = server.command.empty() ? origin_of(server.url) : server.name,
          .bytes = unless_small(3 * bytes)};
}

call_needs needs_of(const sandbox_request& request) {
  // The sandbox's plan has a copy.
  const auto bytes =
      2 * (request.command.size() + request.input.size() + bytes_in_pairs(request.environment));
  return {"sandbox", sandboxes_at_once, unless_small(bytes)};
}

call_needs needs_of(const library_request& request) {
  const auto* text = request.put ? std::get_if<std::string>(&*request.put) : nullptr;
  return {"library", library_calls_at_once, unless_small(text != nullptr ? text->size() : 0)};
}

call_needs needs_of_call(const call& request) {
  return std::visit([](const auto& inner) { return needs_of(inner); }, request);
}

} // namespace reeve
