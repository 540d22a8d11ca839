#include "runtime/formats/body.hpp"

#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"
#include "runtime/base/work.hpp"
#include "runtime/formats/declared_charset.hpp"
#include "runtime/formats/form_fields.hpp"
#include "runtime/formats/inflater.hpp"
#include "runtime/formats/json_stream.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

using decoded = result<json::value, body_fault>;

body_fault body_too_large() {
  return {response_code::too_large, fmt::format("the body is larger than {} MB once inflated",
                                                limits::body_bytes / limits::megabyte)};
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

decoded decode_multipart(std::string_view bytes, const media_type& type, bool always_lists,
                         file_sink* files) {
  multipart_fields fields{type, always_lists, files, limits::body_bytes};
  if (auto wrong = fields.feed(bytes))
    return *std::move(wrong);
  return fields.finish();
}

decoded decode_lines(std::string_view bytes, const media_type& type) {
  const auto text = read_text(bytes, declared_charset(bytes, type), false);
  if (!text)
    return text.error();
  auto values = parse_json_lines(*text);
  if (!values)
    return body_fault{response_code::malformed,
                      "the body cannot be read: " + values.error().message};
  return json::value(*std::move(values));
}

/// `text` is what `bytes` read as.
decoded decode_text(std::string_view text, std::string_view bytes, const media_type& type,
                    bool always_lists) {
  if (trim(text).empty())
    return json::value(json::object{});
  auto parsed = parse_json(text);
  if (parsed)
    return *std::move(parsed);
  if (auto deep = refuse_deep_json(text))
    return *std::move(deep);
  // `curl -d` labels everything a form, so an opening bracket says more than that label does.
  const bool is_form = type.name == "application/x-www-form-urlencoded";
  if (type.is_json() || (is_form && opens_like_json(text)))
    return body_fault{response_code::malformed, "the body is " + parsed.error().message};
  if (is_form && text.find('=') != std::string_view::npos)
    return decode_form(without_byte_order_mark(bytes), declared_charset(bytes, type), always_lists);
  json::object wrapped;
  wrapped["text"] = to_valid_utf8(text);
  return json::value(std::move(wrapped));
}

} // namespace

bool opens_like_json(std::string_view text) {
  text = trim(text);
  return text.starts_with('{') || text.starts_with('[');
}

std::optional<body_fault> refuse_deep_json(std::string_view text) {
  if (brackets_left_open(text) <= max_json_depth)
    return std::nullopt;
  return body_fault{response_code::malformed,
                    fmt::format("the JSON is nested more than {} levels deep", max_json_depth)};
}

result<std::string, body_fault> read_text(std::string_view bytes, std::string_view charset,
                                          bool repairs) {
  auto text = to_utf8(bytes, charset);
  if (!text)
    return body_fault{response_code::malformed, "the body cannot be read: " + text.error().message};
  if (is_valid_utf8(*text))
    return *std::move(text);
  if (repairs)
    return to_valid_utf8(*text);
  return body_fault{response_code::malformed,
                    "the body is not UTF-8; name its charset in the Content-Type"};
}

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
                                                std::string_view bytes, bool always_lists,
                                                file_sink* files) {
  if (bytes.size() > limits::body_bytes)
    return body_too_large();
  spend_work(2 * bytes.size());
  expect_memory(2 * bytes.size());
  const auto type = media_type::parse(content_type);
  const auto as_file = [&] {
    files->append(bytes);
    return files->finish({}, content_type);
  };
  if (always_lists && type.is_json_lines())
    return decode_lines(bytes, type);
  if (files != nullptr && type.is_binary() && !bytes.empty())
    return as_file();
  if (trim(bytes).empty())
    return json::value(json::object{});
  if (type.name == "multipart/form-data" && !opens_like_json(without_byte_order_mark(bytes)))
    return decode_multipart(bytes, type, always_lists, files);

  // The JSON parser says what is wrong with bytes that are not UTF-8.
  const auto charset = declared_charset(bytes, type);
  if (is_utf8_charset(charset) && (!always_lists || type.is_json() || is_valid_utf8(bytes)))
    return decode_text(without_byte_order_mark(bytes), bytes, type, always_lists);
  const auto text = read_text(bytes, charset, !always_lists);
  if (text)
    return decode_text(without_byte_order_mark(*text), bytes, type, always_lists);
  if (files == nullptr || type.is_json())
    return text.error();
  return as_file();
}

result<json::value, body_fault> decode_body(const raw_body& body, file_sink* files) {
  if (!is_encoded(body))
    return decode_inflated(body.content_type, body.bytes, body.always_lists, files);
  const auto inflated = inflate_body(body);
  if (!inflated)
    return inflated.error();
  return decode_inflated(body.content_type, *inflated, body.always_lists, files);
}

} // namespace reeve
