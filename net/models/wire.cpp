#include "net/models/wire.hpp"

#include "runtime/base/text.hpp"
#include "runtime/formats/url.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve::models {
namespace {

std::string legal_name(std::string_view name) {
  std::string legal{name.empty() ? "unnamed" : name.substr(0, 64)};
  for (auto& character : legal)
    if (!is_ascii_letter(character) && !is_ascii_digit(character) && character != '-')
      character = '_';
  return legal;
}

} // namespace

const json::value& field(const json::value& value, std::string_view key) {
  static const json::value absent;
  const auto* found = member(value, key);
  return found != nullptr ? *found : absent;
}

std::span<const json::value> items(const json::value& value) {
  if (const auto* list = value.if_array())
    return {list->data(), list->size()};
  return {};
}

const json::value& first_if_list(const json::value& value) {
  return items(value).empty() ? value : items(value).front();
}

void append_text(json::object& object, std::string_view key, std::string_view text) {
  auto& place = object[key];
  (is_text(place) ? place.get_string() : place.emplace_string()).append(text);
}

void overwrite(json::object& object, const json::value& from) {
  if (const auto* members = from.if_object())
    for (const auto& [key, value] : *members)
      if (!value.is_null())
        object[key] = value;
}

json::value parse_or_null(std::string_view text) {
  constexpr auto depth = max_json_depth + 8;
  auto parsed =
      is_valid_utf8(text) ? parse_json(text, depth) : parse_json(to_valid_utf8(text), depth);
  return parsed ? *std::move(parsed) : json::value{};
}

split_conversation split_system(const std::vector<chat_message>& messages) {
  split_conversation parts{"", messages};
  for (; !parts.rest.empty() && parts.rest.front().role == "system";
       parts.rest = parts.rest.subspan(1))
    parts.system.append(parts.system.empty() ? "" : "\n\n").append(parts.rest.front().text);
  return parts;
}

std::string_view or_nothing_said(std::string_view text) {
  return trim(text).empty() ? nothing_said : text;
}

std::string result_text(const chat_message& result) {
  const bool says_so = equals_ignoring_case(std::string_view{result.text}.substr(0, 5), "error");
  return result.is_error && !says_so ? "Error: " + result.text : result.text;
}

std::string data_url(const attached_file& attached) {
  return fmt::format("data:{};base64,{}", attached.media_type, attached.content);
}

std::string pdf_name(const attached_file& attached) {
  auto name = shorten(attached.file.filename, 200);
  return to_lower(name).ends_with(".pdf") ? name : name + ".pdf";
}

std::string read_arguments(const json::value& arguments) {
  auto text = arguments.is_null() ? "" : to_display(arguments);
  return trim(text).empty() ? "{}" : text;
}

json::value arguments_object(std::string_view arguments) {
  if (auto parsed = parse_json(arguments); parsed && parsed->is_object())
    return *std::move(parsed);
  return json::object{{"INVALID_JSON", to_valid_utf8(arguments)}};
}

void repair_call(json::object& call) {
  call["name"] = legal_name(to_display(call["name"]));
  if (auto* arguments = call.if_contains("arguments")) {
    const auto text = read_arguments(*arguments);
    const auto parsed = parse_json(text);
    *arguments = parsed && parsed->is_object() ? text : to_json(arguments_object(text));
  }
}

std::optional<token_usage> read_openai_usage(const json::value& usage, const std::string& input,
                                             std::string_view output) {
  const auto read = integer_member(usage, input).value_or(-1);
  const auto written = integer_member(usage, output).value_or(-1);
  const auto total = integer_member(usage, "total_tokens").value_or(-1);
  // Every call has input tokens, so zeros mean that the server does not count them.
  if (read <= 0 || (written < 0 && total < read))
    return std::nullopt;
  const auto& details = field(usage, input + "_details");
  const auto part_of_input = [&details](std::string_view name, std::int64_t most) {
    return std::clamp<std::int64_t>(integer_member(details, name).value_or(0), 0, most);
  };
  token_usage counted;
  counted.cached_input = part_of_input("cached_tokens", read);
  counted.cache_write = part_of_input("cache_write_tokens", read - counted.cached_input);
  counted.input = read - counted.cached_input - counted.cache_write;
  // Gemini counts thinking in the total only.
  counted.output = std::max(written, std::max(total, read) - read);
  return counted;
}

bool is_openai(const model_request& request) {
  return origin_of(request.base_url) == "https://api.openai.com:443";
}

http_request streaming_post(const model_request& request, std::string_view path, json::object body,
                            std::string_view key_header) {
  body["model"] = request.model;
  body["stream"] = true;
  header_list headers{{"Content-Type", "application/json"},
                      {"Accept", "text/event-stream, application/json"},
                      // A compressor holds text back, and each stream would need its own inflater.
                      {"Accept-Encoding", "identity"}};
  if (const auto key = trim(request.api_key); !key.empty() && key_header.empty())
    headers.emplace_back("Authorization", fmt::format("Bearer {}", key));
  else if (!key.empty())
    headers.emplace_back(key_header, key);
  auto text = to_json(std::move(body));
  text.shrink_to_fit(); // It is kept for as long as the stream is open.
  return {"POST", request.base_url + std::string{path}, std::move(headers), std::move(text),
          request.trusted_host};
}

} // namespace reeve::models
