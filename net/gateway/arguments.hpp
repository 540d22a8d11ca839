#pragma once

#include "net/gateway/api_call.hpp"
#include "runtime/definition/field.hpp"

/// Reads a request's query and body. Each of these refuses the request if it is wrong.
namespace reeve::api {

/// None if it is absent or empty.
std::optional<std::string_view> query_text(const api_call& call, std::string_view name);
bool query_flag(const api_call& call, std::string_view name);
std::optional<std::size_t> query_choice(const api_call& call, std::string_view name,
                                        reading::words choices);
page_request query_page(const api_call& call);
/// The `wait` parameter.
std::optional<duration> query_wait(const api_call& call);
/// The workspace, or the automation that the query names.
list_scope query_scope(const api_call& call);

template <class Enum>
std::optional<Enum> query_choice(const api_call& call, std::string_view name) {
  const auto chosen = query_choice(call, name, names<Enum>);
  return chosen ? std::optional{static_cast<Enum>(*chosen)} : std::nullopt;
}

/// Decimal digits and nothing else.
std::optional<std::uint64_t> whole_number(std::string_view text);

/// Moves the body out of the request.
raw_body take_body(const api_call& call);
raw_body copy_body(const api_call& call);
json::value decode_or_refuse(const raw_body& body);

/// The text of a message to a thread or a watcher; empty if it is absent.
std::string read_message(const reading::field& source);

/// For a body that is an object with fixed keys: `read` asks for each, and all faults are reported.
/// Leaves the body in the request.
void read_fields(const api_call& call, const std::function<void(reading::object_reader&)>& read);

} // namespace reeve::api
