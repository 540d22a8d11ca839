#include "net/gateway/arguments.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/base/text.hpp"
#include "runtime/base/work.hpp"

#include <fmt/core.h>

#include <charconv>

namespace reeve::api {
namespace {

constexpr std::size_t largest_page = 1000;
constexpr duration longest_wait = std::chrono::minutes{10};

[[noreturn]] void refuse_query(std::string_view name, std::string_view why) {
  refuse(400, fmt::format("`{}` in the query: {}", name, why));
}

raw_body labelled(const request& incoming, std::string bytes) {
  return {std::string{incoming.header("content-type")},
          std::string{incoming.header("content-encoding")}, std::move(bytes), true};
}

} // namespace

std::optional<std::string_view> query_text(const api_call& call, std::string_view name) {
  const auto text = call.incoming().parameter(name);
  return text && !text->empty() ? text : std::nullopt;
}

bool query_flag(const api_call& call, std::string_view name) {
  static constexpr auto spellings = name_list("false", "true", "0", "1");
  // Other unknown names are ignored, but ignoring a misspelt `dry_run` would turn a dry run into a
  // real one.
  const auto letters = [](std::string_view text) {
    auto kept = to_lower(text);
    std::erase_if(kept, [](char c) { return c == '_' || c == '-' || c == ' '; });
    return kept;
  };
  for (const auto& [given, value] : call.incoming().query)
    if (given != name && letters(given) == letters(name))
      refuse_query(given, fmt::format("did you mean `{}`?", name));
  // A bare `?dry_run` must not be read as false.
  if (call.incoming().parameter(name) == "")
    return true;
  return query_choice(call, name, spellings).value_or(0) % 2 == 1;
}

std::optional<std::size_t> query_choice(const api_call& call, std::string_view name,
                                        reading::words choices) {
  const auto text = query_text(call, name);
  if (!text)
    return std::nullopt;
  for (std::size_t index = 0; index < choices.size(); ++index)
    if (equals_ignoring_case(*text, choices[index]))
      return index;
  refuse_query(name, reading::suggest(*text, choices));
}

std::optional<std::uint64_t> whole_number(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() ? std::optional{number} : std::nullopt;
}

page_request query_page(const api_call& call) {
  page_request wanted;
  if (const auto limit = query_text(call, "limit")) {
    wanted.limit = whole_number(*limit).value_or(0);
    if (wanted.limit < 1 || wanted.limit > largest_page)
      refuse_query("limit", fmt::format("give a whole number from 1 to {}", largest_page));
  }
  if (const auto cursor = query_text(call, "cursor")) {
    auto bytes = from_base32(*cursor);
    if (!bytes)
      refuse_query("cursor", "give the `next_cursor` of the page before");
    wanted.cursor = *std::move(bytes);
  }
  return wanted;
}

std::optional<duration> query_wait(const api_call& call) {
  const auto text = query_text(call, "wait");
  if (!text)
    return std::nullopt;
  const auto span = parse_duration(*text);
  if (!span)
    refuse_query("wait", span.error().message);
  if (*span > longest_wait)
    refuse_query("wait", "the longest is " + format_duration(longest_wait));
  return *span;
}

list_scope query_scope(const api_call& call) {
  const auto name = query_text(call, "automation");
  return {call.workspace(), name ? std::optional{call.automation_named(*name).id} : std::nullopt,
          call.caller->number};
}

raw_body take_body(const api_call& call) {
  return labelled(call.incoming(), std::move(call.incoming().body));
}

raw_body copy_body(const api_call& call) {
  expect_memory(call.incoming().body.size());
  return labelled(call.incoming(), call.incoming().body);
}

json::value decode_or_refuse(const raw_body& body) {
  auto value = decode_body(body);
  if (!value)
    refuse(http_status(value.error().code), value.error().message);
  return *std::move(value);
}

std::string read_message(const reading::field& source) {
  auto text = source.filled_text().value_or("");
  if (count_characters(text) > limits::message_characters)
    source.refuse(fmt::format("a message has at most {} characters", limits::message_characters));
  return text;
}

void read_fields(const api_call& call, const std::function<void(reading::object_reader&)>& read) {
  const document source{decode_or_refuse(copy_body(call)), {}};
  reading::review found{source};
  reading::object_reader top{found.root()};
  read(top);
  top.finish();
  if (const auto outcome = std::move(found).conclude(true); !outcome)
    refuse(422, "The body is not valid.", outcome.error());
}

} // namespace reeve::api
