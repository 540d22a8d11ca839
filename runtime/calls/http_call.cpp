#include "runtime/calls/http_call.hpp"

#include "runtime/base/file_value.hpp"
#include "runtime/base/text.hpp"
#include "runtime/calls/escaping.hpp"
#include "runtime/calls/mrkdwn.hpp"
#include "runtime/formats/declared_charset.hpp"
#include "runtime/formats/encoding.hpp"
#include "runtime/formats/json_stream.hpp"
#include "runtime/formats/url.hpp"

#include <cctz/time_zone.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace reeve {
namespace {

constexpr duration longest_retry_after = std::chrono::days{365};

bool is_header_name(std::string_view name) {
  constexpr std::string_view separators = R"("(),/:;<=>?@[\]{})";
  return !name.empty() && std::all_of(name.begin(), name.end(), [separators](char c) {
    return c > ' ' && c <= '~' && separators.find(c) == std::string_view::npos;
  });
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the query nests.
bool has_empty_list(const json::value& value) {
  if (const auto* object = value.if_object())
    return std::ranges::any_of(*object,
                               [](const auto& one) { return has_empty_list(one.value()); });
  return value.is_array() &&
         std::ranges::all_of(value.get_array(), [](const auto& one) { return one.is_null(); });
}

result<std::string> render_full_url(const request_template& http, const scope& data) {
  auto text = http.url.render_url(data);
  if (!text)
    return text;
  auto url = clean_url(*text);
  if (!url)
    return url;
  const auto fields = http.query.render(data);
  if (!fields)
    return fields.error();
  if (auto lost = check_filters(*fields))
    return *std::move(lost);
  return fields->is_null() ? url : with_query(*std::move(url), *fields);
}

/// The request without its body.
result<http_request> render_head(const request_template& http, const scope& data) {
  auto url = render_full_url(http, data);
  if (!url)
    return url.error();
  http_request request{http.method, *std::move(url), {}, {}};
  for (const auto& [name, source] : http.headers) {
    const auto value = source.render_text(data);
    if (!value)
      return value.error();
    if (auto wrong = check_header(name, *value))
      return *std::move(wrong);
    request.headers.emplace_back(name, trim(*value));
  }
  return request;
}

/// An incoming webhook, a `response_url`, or a `chat.` method of the Web API.
bool posts_to_slack(std::string_view url) {
  return url.starts_with("https://hooks.slack.com/") ||
         url.starts_with("https://slack.com/api/chat.");
}

result<json::value> render_body(const request_template& http, const http_request& head,
                                const scope& data, misfit_rule misfits) {
  static const std::vector<std::string> with_markup{"text", "blocks", "attachments"};
  const bool to_slack = posts_to_slack(head.url);
  if (http.body_encoding == request_encoding::form ||
      http.body_encoding == request_encoding::multipart)
    return to_slack ? render_fields_with_mrkdwn(http.body, with_markup, data, misfits)
                    : render_fields(http.body, data, misfits);
  if (http.body_encoding != request_encoding::raw)
    return to_slack ? render_with_mrkdwn(http.body, with_markup, data) : http.body.render(data);
  const auto type = find_header(head.headers, "content-type").value_or("");
  if (to_slack && (type.empty() || media_type::parse(type).is_json()))
    return render_text_with_mrkdwn(http.body, with_markup, data, misfits);
  return render_text_body(http.body, type, data, misfits);
}

std::string& content_type(header_list& headers, std::string_view otherwise) {
  for (auto& [name, value] : headers)
    if (equals_ignoring_case(name, "content-type"))
      return value;
  return headers.emplace_back("Content-Type", otherwise).second;
}

/// Keeps the user's content type and sets the boundary, which only the encoder knows.
std::string with_boundary(std::string_view type, std::string_view boundary) {
  std::string kept;
  for (const auto piece : split(type, ';'))
    if (!trim(piece).empty() && !to_lower(trim(piece)).starts_with("boundary="))
      kept.append(trim(piece)).append("; ");
  return kept.append("boundary=").append(boundary);
}

json::object headers_to_json(const header_list& headers) {
  json::object joined;
  for (const auto& [name, value] : headers) {
    const auto key = to_valid_utf8(to_lower(name));
    if (key == "set-cookie")
      continue;
    auto& slot = joined[key];
    auto& text = slot.is_null() ? slot.emplace_string() : slot.get_string().append(", ");
    text.append(to_valid_utf8(value));
  }
  return joined;
}

json::value body_to_json(const http_response& response) {
  const auto type = media_type::parse(find_header(response.headers, "content-type").value_or(""));
  const auto converted = to_utf8(response.body, declared_charset(response.body, type));
  const auto text = to_valid_utf8(converted ? *converted : response.body);
  if (type.is_json_lines()) {
    auto values = parse_json_lines(text);
    return values ? json::value(*std::move(values)) : json::value(text);
  }
  // Many services mislabel their JSON, but plain text such as `1.10` is not thereby a number.
  auto parsed = parse_json(text);
  if (parsed && (type.is_json() || parsed->is_structured()))
    return *std::move(parsed);
  return json::string(text);
}

std::optional<duration> parse_delay(std::string_view text, duration unit) {
  double amount = 0;
  const auto* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, amount);
  if (error != std::errc{} || end != last || !(amount >= 0))
    return std::nullopt;
  using fractional = std::chrono::duration<double, duration::period>;
  return std::chrono::round<duration>(std::min<fractional>(amount * unit, longest_retry_after));
}

} // namespace

std::optional<fault> check_header(std::string_view name, std::string_view value) {
  if (!is_header_name(name))
    return fault{fmt::format("\"{}\" is not a header name", shorten(name, 100))};
  if (value.find_first_of(std::string_view{"\r\n\0", 3}) != std::string_view::npos)
    return fault{fmt::format("the header {} holds a line break or NUL, which no header may; send "
                             "such text in the body",
                             name)};
  return std::nullopt;
}

std::optional<fault> check_charset(const http_request& request) {
  const auto type = media_type::parse(find_header(request.headers, "content-type").value_or(""));
  const auto charset = declared_charset(request.body, type);
  if (is_utf8_charset(charset))
    return std::nullopt;
  const auto text = type.name.ends_with("urlencoded") ? percent_decode(request.body) : request.body;
  const auto is_ascii = [](char byte) { return static_cast<unsigned char>(byte) < 0x80; };
  if (std::ranges::all_of(text, is_ascii) || !is_valid_utf8(text))
    return std::nullopt;
  return fault{fmt::format("the body is labelled \"{}\", but it has more than ASCII and is sent as "
                           "UTF-8; put `charset=utf-8` in its Content-Type",
                           shorten(charset, 40))};
}

std::optional<fault> check_filters(const json::value& query) {
  if (const auto* fields = query.if_object())
    for (const auto& field : *fields)
      if (has_empty_list(field.value()))
        return fault{fmt::format("query.{} has an empty list, so the call would go without that "
                                 "filter; skip the call when the list is empty, or leave the "
                                 "list out if no filter is meant",
                                 shorten(field.key(), 100))};
  return std::nullopt;
}

result<std::string> with_query(std::string url, const json::value& fields) {
  auto query = encode_query(fields);
  if (!query)
    return query;
  if (query->empty())
    return url;
  if (url.find('?') == std::string::npos)
    url += '?';
  else if (!url.ends_with('?') && !url.ends_with('&'))
    url += '&';
  return clean_url(url + *query);
}

result<http_request> with_body(http_request request, request_encoding encoding,
                               const json::value& body) {
  if (encoding == request_encoding::multipart) {
    auto multipart = encode_multipart(body);
    if (!multipart)
      return multipart.error();
    request.body = std::move(multipart->bytes);
    for (const auto& [offset, file] : multipart->files)
      request.files.push_back({offset, *file});
    auto& type = content_type(request.headers, "multipart/form-data");
    type = with_boundary(type, multipart->boundary);
  } else if (encoding == request_encoding::form) {
    auto form = encode_form(body);
    if (!form)
      return form.error();
    request.body = *std::move(form);
    content_type(request.headers, "application/x-www-form-urlencoded");
  } else if (encoding == request_encoding::raw && is_file(body)) {
    request.files.push_back({0, body});
    content_type(request.headers, text_member(body, "content_type"));
  } else if (!files_in(body).empty()) {
    return file_in_text("the JSON body");
  } else if (encoding == request_encoding::json || body.is_structured()) {
    request.body = to_json(body);
    content_type(request.headers, "application/json");
  } else if (!body.is_null()) {
    request.body = to_display(body);
    if (!request.body.empty())
      content_type(request.headers, "text/plain; charset=utf-8");
  }
  return request;
}

result<http_request> render_request(const request_template& http, const scope& data) {
  auto request = render_head(http, data);
  if (!request || http.body_encoding == request_encoding::none)
    return request;
  const auto body = render_body(http, *request, data, misfit_rule::fail);
  if (!body)
    return body.error();
  auto whole = with_body(*std::move(request), http.body_encoding, *body);
  if (auto wrong = whole ? check_charset(*whole) : std::nullopt)
    return *std::move(wrong);
  return whole;
}

result<json::value> describe_request(const request_template& http, const scope& data) {
  auto request = render_head(http, data);
  if (!request)
    return request.error();
  auto body = render_body(http, *request, data, misfit_rule::pass);
  if (!body)
    return body;
  for (auto& [name, value] : request->headers)
    if (looks_secret(name))
      value = "[redacted]";
  json::object shown;
  shown["method"] = request->method;
  shown["url"] = request->url;
  auto& headers = shown["headers"].emplace_object();
  for (const auto& [name, value] : request->headers)
    headers[name] = value;
  shown["body"] = *std::move(body);
  return json::value(std::move(shown));
}

result<json::value> preview_request(request_template http, const scope& data,
                                    const path_test& is_known) {
  const auto url = http.url.with_known_holes(data, is_known).render_url(data);
  if (!url)
    return url.error();
  http_request head{http.method, *url, {}, {}};
  json::object headers;
  for (const auto& [name, source] : http.headers) {
    const auto value = source.with_known_holes(data, is_known).render_text(data);
    if (!value)
      return value.error();
    head.headers.emplace_back(name, *value);
    headers[name] = looks_secret(name) ? "[redacted]" : *value;
  }
  auto query = http.query.with_known_holes(data, is_known).render(data);
  if (!query)
    return query;
  http.body = http.body.with_known_holes(data, is_known);
  auto body = render_body(http, head, data, misfit_rule::pass);
  if (!body)
    return body;
  return json::value(json::object{{"url", *url},
                                  {"query", *std::move(query)},
                                  {"headers", std::move(headers)},
                                  {"body", *std::move(body)}});
}

json::value response_to_json(const http_response& response) {
  json::object output;
  output["status"] = response.status;
  output["headers"] = headers_to_json(response.headers);
  output["body"] = body_to_json(response);
  return output;
}

bool is_passing_status(int status) {
  return status == 408 || status == 425 || status == 429 ||
         (status >= 500 && status != 501 && status != 505);
}

std::optional<duration> retry_after(const header_list& headers, instant now) {
  if (const auto text = find_header(headers, "retry-after-ms"))
    if (const auto delay = parse_delay(trim(*text), std::chrono::milliseconds{1}))
      return delay;
  const auto text = find_header(headers, "retry-after");
  if (!text)
    return std::nullopt;
  if (const auto delay = parse_delay(trim(*text), std::chrono::seconds{1}))
    return delay;
  std::chrono::sys_seconds date;
  if (!cctz::parse("%a, %d %b %Y %H:%M:%S GMT", std::string{*text}, cctz::utc_time_zone(), &date))
    return std::nullopt;
  // Clamped in seconds first, since a far year does not fit in microseconds.
  const auto start = std::chrono::floor<std::chrono::seconds>(now);
  date = std::clamp(date, start,
                    std::chrono::floor<std::chrono::seconds>(start + longest_retry_after));
  return std::max(date - now, duration::zero());
}

} // namespace reeve
