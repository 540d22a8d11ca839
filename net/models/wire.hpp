#pragma once

#include "runtime/model/call.hpp"

#include <span>

/// What the dialects' requests and replies have in common.
namespace reeve::models {

/// Stands for a message with nothing in it, which providers refuse.
inline constexpr std::string_view nothing_said = "(empty)";

/// The member `key`, or null; lets lookups be chained.
const json::value& field(const json::value& value, std::string_view key);
/// The items of a list; none for anything else.
std::span<const json::value> items(const json::value& value);
const json::value& first_if_list(const json::value& value);
/// Adds to the text at `key`, which need not exist yet.
void append_text(json::object& object, std::string_view key, std::string_view text);
/// Copies the members of `from` that are not null.
void overwrite(json::object& object, const json::value& from);

/// Null if `text` is no JSON. Leaves room for the levels that wrap a user's deepest value.
json::value parse_or_null(std::string_view text);

struct split_conversation {
  std::string system; ///< The leading system messages. Later ones are sent as user messages.
  std::span<const chat_message> rest;
};
split_conversation split_system(const std::vector<chat_message>& messages);

std::string_view or_nothing_said(std::string_view text);
/// A tool's result for an API that has no flag for errors.
std::string result_text(const chat_message& result);

/// The bytes of an image or a PDF, as OpenAI's APIs take them.
std::string data_url(const attached_file& attached);
/// A PDF's name, by whose ending OpenAI's APIs tell its type.
std::string pdf_name(const attached_file& attached);

/// A call's arguments as text: `{}` if there are none, and JSON if a server sent a value.
std::string read_arguments(const json::value& arguments);
/// Providers refuse a history with arguments that are not an object, so other values are wrapped.
json::value arguments_object(std::string_view arguments);
/// Makes the `name`, and the `arguments` text if there is one, of a past call acceptable.
void repair_call(json::object& call);

/// `input`'s count includes the cached tokens, which the member `input` + `_details` gives.
std::optional<token_usage> read_openai_usage(const json::value& usage, const std::string& input,
                                             std::string_view output);

bool is_openai(const model_request& request);
/// A POST of `body`, with the model's name and `stream` added, and with the key as a bearer token
/// unless `key_header` names its place.
http_request streaming_post(const model_request& request, std::string_view path, json::object body,
                            std::string_view key_header = {});

} // namespace reeve::models
