#include "runtime/steps/shared/request_readings.hpp"

#include "runtime/base/file_value.hpp"
#include "runtime/base/json_repeats.hpp"
#include "runtime/base/text.hpp"
#include "runtime/formats/body.hpp"
#include "runtime/formats/charset.hpp"
#include "runtime/formats/declared_charset.hpp"
#include "runtime/formats/form.hpp"
#include "runtime/formats/multipart.hpp"
#include "runtime/formats/url.hpp"

#include <algorithm>
#include <limits>
#include <set>

namespace reeve {
namespace {

/// This is deeper than servers read, and it bounds the recursion over the result.
constexpr std::size_t deepest_name = 100;

enum class repeats : std::uint8_t { last, first, all };

/// The place in `holder` for `key`. An empty key or the next index adds to a list.
json::value& place_in(json::value& holder, std::string_view key) {
  if (holder.is_null() && (key.empty() || key == "0"))
    holder.emplace_array();
  if (auto* list = holder.if_array()) {
    if (key.empty() || key == std::to_string(list->size()))
      return list->emplace_back(nullptr);
    if (key == std::to_string(list->size() - 1))
      return list->back();
    json::object indexed;
    for (std::size_t index = 0; index < list->size(); ++index)
      indexed[std::to_string(index)] = std::move((*list)[index]);
    holder = std::move(indexed);
  }
  return (holder.is_object() ? holder.get_object() : holder.emplace_object())[key];
}

json::value& place_for(json::object& fields, std::string_view name) {
  auto keys = split(name, '[');
  const auto is_closed = [](std::string_view key) { return key.ends_with(']'); };
  if (keys.size() < 2 || keys.size() > deepest_name ||
      !std::all_of(keys.begin() + 1, keys.end(), is_closed))
    return fields[name];
  auto* place = &fields[keys.front()];
  for (auto key = keys.begin() + 1; key != keys.end(); ++key)
    place = &place_in(*place, key->substr(0, key->size() - 1));
  return *place;
}

json::object fields_of(const form_pairs& pairs, repeats kept) {
  json::object fields;
  for (const auto& [name, text] : pairs) {
    auto& place = place_for(fields, to_valid_utf8(name));
    json::value value(to_valid_utf8(text));
    if (place.is_null() || kept == repeats::last)
      place = std::move(value);
    else if (kept == repeats::all && place.is_array())
      place.get_array().push_back(std::move(value));
    else if (kept == repeats::all)
      place = json::array{place, value};
  }
  return fields;
}

bool repeats_a_name(const form_pairs& pairs) {
  std::set<std::string_view> names;
  return !std::ranges::all_of(pairs, [&](auto& pair) { return names.insert(pair.first).second; });
}

/// None if the text is no form.
std::optional<form_pairs> pairs_in(std::string_view text, const media_type& type) {
  if (type.name.ends_with("urlencoded"))
    return query_parameters("?" + std::string{text});
  const auto boundary = find_header(type.parameters, "boundary");
  if (!boundary)
    return std::nullopt;
  const auto parts = split_multipart(text, *boundary, std::numeric_limits<std::size_t>::max());
  if (!parts)
    return std::nullopt;
  form_pairs pairs;
  for (const auto& part : *parts)
    pairs.emplace_back(part.head.name, part.content);
  return pairs;
}

} // namespace

json::value with_names_nested(const json::object& fields) {
  json::object nested;
  for (const auto& [name, value] : fields)
    place_for(nested, name) = value;
  return nested;
}

std::vector<request_reading> readings_of(const http_request& request, std::string_view url,
                                         json::value body) {
  const auto type = media_type::parse(find_header(request.headers, "content-type").value_or(""));
  std::optional<form_pairs> form;
  std::optional<json::value> with_repeats;
  const auto file = is_file(body) ? std::optional{body.get_object()} : std::nullopt;
  // A service takes the bytes of a file as it would any text. Other bytes hold no arguments.
  if (file && !request.body.empty())
    if (const auto text = to_utf8(request.body, declared_charset(request.body, type));
        text && (is_valid_utf8(*text) || opens_like_json(*text) || pairs_in(*text, type)))
      body = to_valid_utf8(*text);
  if (body.is_object() && !type.is_json()) {
    body = with_names_nested(body.get_object());
  } else if (!body.is_structured() && !request.body.empty()) {
    const auto text = is_text(body) ? to_display(body) : request.body;
    auto parsed = parse_json(text);
    form = parsed ? std::nullopt : pairs_in(text, type);
    if (auto all = parsed ? parse_json_with_repeats(text) : parsed; all && *all != *parsed)
      with_repeats.emplace(*std::move(all));
    body = parsed ? *std::move(parsed) : json::value(to_valid_utf8(text));
  }
  const auto query = query_parameters(url);
  std::vector<request_reading> readings;
  const auto add = [&](repeats kept, json::value whole) {
    readings.push_back({fields_of(query, kept), form ? fields_of(*form, kept) : std::move(whole)});
  };
  if (with_repeats)
    add(repeats::all, *std::move(with_repeats));
  if (repeats_a_name(query) || (form && repeats_a_name(*form))) {
    add(repeats::all, body);
    add(repeats::first, body);
  }
  add(repeats::last, std::move(body));
  if (file) {
    // A rule may be about the file, too.
    auto about = readings.back();
    auto& members = about.body.is_object() ? about.body.get_object() : about.body.emplace_object();
    for (const auto& [name, value] : *file)
      members[name] = value;
    readings.insert(readings.begin(), std::move(about));
  }
  return readings;
}

std::vector<std::string> methods_of(const http_request& request,
                                    const std::vector<request_reading>& readings) {
  std::vector methods{request.method};
  const auto add = [&methods](std::string_view given) {
    if (auto method = to_upper(trim(given));
        !method.empty() && !std::ranges::count(methods, method))
      methods.push_back(std::move(method));
  };
  for (const auto* name : {"x-http-method-override", "x-http-method", "x-method-override"})
    add(find_header(request.headers, name).value_or(""));
  for (const auto& [query, body] : readings) {
    add(text_member(query, "_method"));
    add(text_member(body, "_method"));
  }
  return methods;
}

} // namespace reeve
