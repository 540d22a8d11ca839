#include "runtime/formats/body.hpp"

#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"
#include "runtime/base/work.hpp"
#include "runtime/formats/declared_charset.hpp"
#include "runtime/formats/form.hpp"
#include "runtime/formats/inflater.hpp"
#include "runtime/formats/json_stream.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

using decoded = result<json::value, body_fault>;

constexpr std::size_t max_fields = 10'000;

body_fault body_too_large() {
  return {response_code::too_large, fmt::format("the body is larger than {} MB once inflated",
                                                limits::body_bytes / limits::megabyte)};
}

body_fault too_many_fields() {
  return {response_code::too_large,
          fmt::format("the form has more than {} fields; send JSON", max_fields)};
}

body_fault too_deep() {
  return {response_code::malformed,
          fmt::format("the JSON is nested more than {} levels deep", max_json_depth)};
}

result<std::string, body_fault> inflate_members(std::string_view bytes, std::string_view encoding) {
  inflater stream;
  std::string inflated;
  bool is_too_large = false;
  const auto wrong = stream.feed(bytes, [&](std::string_view piece) {
    is_too_large = inflated.size() + piece.size() > limits::body_bytes;
    if (!is_too_large)
      inflated += piece;
    return !is_too_large;
  });
  if (is_too_large)
    return body_too_large();
  if (wrong || stream.is_unfinished())
    return body_fault{response_code::malformed,
                      fmt::format("the body is not the {} data it is labelled as: {}", encoding,
                                  wrong ? wrong->message : "it ends early")};
  return inflated;
}

bool opens_like_json(std::string_view text) {
  text = trim(text);
  return text.starts_with('{') || text.starts_with('[');
}

/// Tells JSON that was refused for its depth from text that is no JSON.
bool nests_too_deep(std::string_view text) {
  return brackets_left_open(text) > max_json_depth;
}

result<std::string, body_fault> read_text(std::string_view bytes, std::string_view charset) {
  auto text = to_utf8(bytes, charset);
  if (!text)
    return body_fault{response_code::malformed, "the body cannot be read: " + text.error().message};
  if (!is_valid_utf8(*text))
    return to_valid_utf8(*text);
  return *std::move(text);
}

/// A name that comes again turns its field into a list.
void add_field(json::object& fields, std::string_view name, json::value value) {
  auto& field = fields[name];
  if (field.is_null()) {
    field = std::move(value);
    return;
  }
  if (!field.is_array()) {
    json::array list;
    list.push_back(std::move(field));
    field = std::move(list);
  }
  field.get_array().push_back(std::move(value));
}

/// Without this, one ticked box of `tag[]` would be text, and two a list.
void make_lists(json::object& fields) {
  for (auto& field : fields) {
    if (!field.key().ends_with("[]") || field.value().is_array())
      continue;
    json::array list;
    list.push_back(std::move(field.value()));
    field.value() = std::move(list);
  }
}

decoded payload_of(json::object fields, bool always_lists) {
  if (always_lists)
    make_lists(fields);
  const auto* payload = fields.size() == 1 ? fields.if_contains("payload") : nullptr;
  if (payload != nullptr && payload->is_string() && opens_like_json(payload->get_string())) {
    if (auto inner = parse_json(payload->get_string()))
      return *std::move(inner);
    if (nests_too_deep(payload->get_string()))
      return too_deep();
  }
  return json::value(std::move(fields));
}

/// Browsers name it in `_charset_`, and PayPal in `charset`. In a form that is all UTF-8, such a
/// field may be about something else.
std::string_view charset_in_form(const form_pairs& pairs) {
  if (std::ranges::all_of(pairs, [](const auto& pair) { return is_valid_utf8(pair.second); }))
    return {};
  for (const auto& [name, value] : pairs)
    if (name == "charset" || name == "_charset_")
      return value;
  return {};
}

decoded decode_form(std::string_view bytes, std::string_view charset, bool always_lists) {
  const auto pairs = split_form(trim(bytes), max_fields);
  if (!pairs)
    return too_many_fields();
  if (charset.empty())
    charset = charset_in_form(*pairs);
  json::object fields;
  for (const auto& [raw_name, raw_value] : *pairs) {
    const auto name = read_text(raw_name, charset);
    const auto value = read_text(raw_value, charset);
    if (!name || !value)
      return name ? value.error() : name.error();
    add_field(fields, *name, json::string{*value});
  }
  return payload_of(std::move(fields), always_lists);
}

json::object describe_file(const form_part& part, std::string_view filename) {
  json::object file;
  file["filename"] = to_valid_utf8(filename);
  file["content_type"] =
      part.content_type.empty() ? "application/octet-stream" : to_valid_utf8(part.content_type);
  file["size"] = static_cast<std::int64_t>(part.content.size());
  if (is_valid_utf8(part.content))
    file["text"] = part.content;
  return file;
}

decoded decode_multipart(std::string_view bytes, const media_type& type, bool always_lists) {
  const auto boundary = find_header(type.parameters, "boundary").value_or("");
  const auto parts = split_multipart(bytes, boundary, max_fields + 1);
  if (!parts)
    return body_fault{response_code::malformed,
                      "the multipart body cannot be read: " + parts.error().message};
  if (parts->size() > max_fields)
    return too_many_fields();
  json::object fields;
  for (const auto& part : *parts) {
    if (part.filename) {
      add_field(fields, to_valid_utf8(part.name), describe_file(part, *part.filename));
      continue;
    }
    const auto own = media_type::parse(part.content_type);
    const auto text = read_text(part.content, (own.charset().empty() ? type : own).charset());
    if (!text)
      return text.error();
    add_field(fields, to_valid_utf8(part.name), json::string{*text});
  }
  return payload_of(std::move(fields), always_lists);
}

decoded decode_lines(std::string_view bytes, const media_type& type) {
  const auto text = read_text(bytes, declared_charset(bytes, type));
  if (!text)
    return text.error();
  auto values = parse_json_lines(*text);
  if (!values)
    return body_fault{response_code::malformed,
                      "the body cannot be read: " + values.error().message};
  return json::value(*std::move(values));
}

} // namespace

bool is_encoded(const raw_body& body) {
  const auto encoding = trim(body.content_encoding);
  return !encoding.empty() && !equals_ignoring_case(encoding, "identity");
}

result<std::string, body_fault> inflate_body(const raw_body& body) {
  if (body.bytes.size() > limits::body_bytes)
    return body_too_large();
  if (!is_encoded(body) || body.bytes.empty())
    return body.bytes;
  const auto encoding = to_lower(trim(body.content_encoding));
  if (encoding != "gzip" && encoding != "x-gzip" && encoding != "deflate")
    return body_fault{response_code::unsupported_type,
                      fmt::format("the Content-Encoding \"{}\" is not supported; send gzip or none",
                                  shorten(to_valid_utf8(encoding), 40))};
  // Deflate can make a thousand bytes of one.
  constexpr std::size_t most_growth = 1000;
  spend_work(std::min(body.bytes.size() * most_growth, limits::body_bytes) / 2);
  return inflate_members(body.bytes, encoding);
}

result<json::value, body_fault> decode_inflated(std::string_view content_type,
                                                std::string_view bytes, bool always_lists) {
  if (bytes.size() > limits::body_bytes)
    return body_too_large();
  spend_work(2 * bytes.size());
  expect_memory(2 * bytes.size());
  const auto type = media_type::parse(content_type);
  if (always_lists && type.is_json_lines())
    return decode_lines(bytes, type);
  if (trim(bytes).empty())
    return json::value(json::object{});
  if (type.name == "multipart/form-data" && !opens_like_json(without_byte_order_mark(bytes)))
    return decode_multipart(bytes, type, always_lists);

  const auto charset = declared_charset(bytes, type);
  const auto converted = is_utf8_charset(charset) ? std::string{} : read_text(bytes, charset);
  if (!converted)
    return converted.error();
  const auto text = without_byte_order_mark(is_utf8_charset(charset) ? bytes : *converted);
  if (trim(text).empty())
    return json::value(json::object{});

  auto parsed = parse_json(text);
  if (parsed)
    return *std::move(parsed);
  if (nests_too_deep(text))
    return too_deep();
  // `curl -d` labels everything a form, so an opening bracket says more than that label does.
  const bool is_form = type.name == "application/x-www-form-urlencoded";
  if (type.is_json() || (is_form && opens_like_json(text)))
    return body_fault{response_code::malformed, "the body is " + parsed.error().message};
  if (is_form && text.find('=') != std::string_view::npos)
    return decode_form(without_byte_order_mark(bytes), charset, always_lists);
  json::object wrapped;
  wrapped["text"] = to_valid_utf8(text);
  return json::value(std::move(wrapped));
}

result<json::value, body_fault> decode_body(const raw_body& body) {
  if (!is_encoded(body))
    return decode_inflated(body.content_type, body.bytes, body.always_lists);
  const auto inflated = inflate_body(body);
  if (!inflated)
    return inflated.error();
  return decode_inflated(body.content_type, *inflated, body.always_lists);
}

} // namespace reeve
