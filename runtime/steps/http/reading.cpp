// Reads the keys of an `http` step.

#include "runtime/base/headers.hpp"
#include "runtime/base/text.hpp"
#include "runtime/definition/request_parts.hpp"
#include "runtime/definition/resource.hpp"
#include "runtime/definition/scripts.hpp"
#include "runtime/steps/http/http.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

namespace reeve::reading {
namespace {

struct body_kind {
  std::string_view key;
  request_encoding encoding;
};

constexpr std::array body_kinds{
    body_kind{"json", request_encoding::json}, body_kind{"form", request_encoding::form},
    body_kind{"multipart", request_encoding::multipart}, body_kind{"body", request_encoding::raw}};

/// Whether no data can change where the request goes.
bool has_literal_host(const text_template& url) {
  const auto prefix = url.literal_prefix();
  const auto authority = url_authority(prefix);
  return url.holes().empty() || (authority && authority->end() != prefix.end());
}

/// Only an admin can change a variable, so a host that variables give is as safe for a secret.
bool has_host_from_variables(std::string url) {
  static const RE2 as_scheme{R"(^\{\{\s*vars\.\w+\s*\}\}:?//)"};
  static const RE2 at_start{R"(^\{\{\s*vars\.\w+\s*\}\})"};
  static const RE2 variable{R"(\{\{\s*vars\.\w+\s*\}\})"};
  RE2::Replace(&url, as_scheme, "https://");
  RE2::Replace(&url, at_start, "https://host");
  RE2::GlobalReplace(&url, variable, "1");
  const auto authority = url_authority(url);
  return authority && authority->find("{{") == std::string_view::npos;
}

/// Also decides whether the request may carry secrets.
text_template read_url(const field& source, visibility& sees) {
  // Without a URL to judge by, a fault for each secret would only mislead.
  sees.secrets = secret_use::allowed;
  lower_header_names(source);
  const auto text = source.filled_text();
  const auto url =
      text ? source.accept(text_template::parse(trim(*text), taker_of_expressions(source, sees)))
           : std::nullopt;
  if (!url)
    return {};
  const auto prefix = url->literal_prefix();
  if (!has_literal_host(*url) && !has_host_from_variables(std::string{trim(*text)}))
    sees.secrets = secret_use::needs_literal_host;
  if (has_literal_host(*url) || (!prefix.empty() && !url_authority(prefix)))
    check_literal_url(source, prefix);
  check_holes(source, *url, sees);
  return *url;
}

/// `owner` begins the name of a credential that is written out; it is empty if the host can vary.
std::optional<text_template> read_header(std::string_view name, const field& source,
                                         const std::string& owner, const visibility& sees) {
  lower_header_names(source);
  const auto text = read_header_text(source);
  auto value = text ? parse_template(source, *text, sees) : std::nullopt;
  if (!value || !looks_secret(name) || text->empty() || !value->holes().empty())
    return value;
  if (!owner.empty())
    return parse_template(source, source.hide(owner + to_lower(name), *text), sees);
  if (*text == hidden_credential)
    source.refuse("a hidden credential is kept only for the host that it was written for");
  else
    source.warn("this looks like a credential, and anyone who can read the automation can see it; "
                "it is hidden only if the URL's scheme and host are written out");
  return value;
}

void read_headers(const field& source, std::string_view step_id, const visibility& sees,
                  http_step& http) {
  const auto owner = has_literal_host(http.request.url)
                         ? fmt::format("step {} to {} header ", step_id,
                                       destination_of(http.request.url.literal_prefix()))
                         : "";
  for (const auto& [name, header] : header_members(source))
    if (auto value = read_header(name, header, owner, sees))
      http.request.headers.emplace_back(name, *std::move(value));
  http.has_key_header = std::ranges::any_of(http.request.headers, [](const auto& header) {
    return equals_ignoring_case(header.first, "idempotency-key");
  });
}

/// A multipart field that is an object, and no file, is sent as JSON.
bool is_sent_as_text(const json::value& part) {
  return !part.is_structured() ||
         (member(part, "filename") != nullptr && member(part, "content") != nullptr);
}

/// Names and values, or one template that gives them.
value_template read_parameters(const field& source, const visibility& sees, bool is_multipart) {
  if (source && !(is_text(source.value()) && source.value().get_string().starts_with("{{")))
    for (const auto& [name, parameter] : source.members())
      for (const auto& value : parameter.one_or_many())
        if (!is_multipart || is_sent_as_text(value.value()))
          value.take_as_written();
  return read_value_template(source, sees);
}

/// Whether the text is a JSON object or list, or would be one with its templates filled in.
bool spells_json(std::string text) {
  static const RE2 gives_json{R"(\s*\{\{[^{}]*\|\s*json\s*\}\}\s*)"};
  static const RE2 opens_object{R"(^\s*(?:\[\s*)?\{\s*"[^"]*"\s*:)"};
  static const RE2 hole{R"(\{\{[^{}]*\}\})"};
  static const RE2 makes_json{R"((?s)\s*\{\{=\s*JSON\.stringify\(.*\)\s*\}\}\s*)"};
  if (RE2::FullMatch(text, gives_json) || RE2::FullMatch(text, makes_json) ||
      RE2::PartialMatch(text, opens_object))
    return true;
  RE2::GlobalReplace(&text, hole, "0");
  const auto parsed = parse_json(text);
  return parsed && parsed->is_structured();
}

void check_json_body(const field& source) {
  static const RE2 template_in_block{R"(\s*\{\{[^{}=][^{}]*\}\}\s*\n)"};
  if (source.is_stored() || !is_text(source.value()))
    return;
  const auto text = to_display(source.value());
  if (spells_json(text))
    source.refuse("this is text that holds JSON, so it would be sent as one JSON string; write the "
                  "value itself, without `|`, `| json` or quotes round it, or send the text as "
                  "`body` with a `Content-Type: application/json` header");
  else if (RE2::FullMatch(text, template_in_block))
    source.refuse("the line break after this template makes its value text, so it would be sent as "
                  "one JSON string; write it on one line, in quotes");
}

void check_text_body(const field& source, const http_step& http) {
  if (!is_text(source.value()))
    return source.refuse("`body` is text; to send JSON, use `json`");
  const bool has_type = std::ranges::any_of(http.request.headers, [](const auto& header) {
    return equals_ignoring_case(header.first, "content-type");
  });
  if (!has_type && spells_json(to_display(source.value())))
    source.warn("this looks like JSON, but is sent as text/plain with nothing escaped; use `json`, "
                "or add a `Content-Type: application/json` header");
}

/// `http` has its headers and its encoding.
value_template read_body_of(const http_step& http, const field& source, const visibility& sees) {
  using encoding = request_encoding;
  if (http.request.body_encoding == encoding::raw)
    check_text_body(source, http);
  else if (http.request.body_encoding == encoding::json)
    check_json_body(source);
  else
    return read_parameters(source, sees, http.request.body_encoding == encoding::multipart);
  return read_value_template(source, sees);
}

void read_body(object_reader& keys, const visibility& sees, http_step& http) {
  std::string_view chosen;
  for (const auto& [key, encoding] : body_kinds) {
    const auto source =
        encoding == request_encoding::json ? keys.get_even_null(key) : keys.get(key);
    if (!source)
      continue;
    if (!chosen.empty())
      source.refuse(fmt::format("a request has one body; keep either `{}` or `{}`", chosen, key));
    chosen = key;
    http.request.body_encoding = encoding;
    http.request.body = read_body_of(http, source, sees);
  }
}

std::string read_method(object_reader& keys, bool has_body) {
  const std::string_view usual = has_body ? "POST" : "GET";
  const auto source = keys.get_or_fill("method", json::value(usual));
  const auto chosen = source.choice(http_methods);
  const auto method = chosen ? http_methods.at(*chosen) : usual;
  if (has_body && class_of_method(method) == action_class::read)
    source.refuse(fmt::format("a {} request has no body; use `method: POST`, or `query`", method));
  return std::string{method};
}

void read_class(const field& source, http_step& http) {
  const auto usual = class_of_method(http.request.method);
  // Frozen, and not filled in: a stored `read` would outlive an edit from GET to POST.
  http.classed_as = source.choice_or(action_class_names, usual);
  http.class_is_declared = static_cast<bool>(source);
  if (http.classed_as == action_class::sandbox)
    source.refuse("a request leaves the sandbox; use `read`, `write`, `destructive` or `payment`");
  else if (http.classed_as < usual)
    source.note_admin_only(
        fmt::format("a {} request is of class `{}`; `class: {}` lowers that only "
                    "if an admin saves the automation",
                    http.request.method, name_of(usual), name_of(http.classed_as)));
}

step_kind_ptr read_http(const field& source, const step_position& at) {
  object_reader keys{source};
  auto made = std::make_shared<http_step>();
  auto& http = *made;
  auto request_sees = at.sees();
  http.request.url = read_url(keys.require("url"), request_sees);
  read_headers(keys.get("headers"), at.id, request_sees, http);
  http.request.query = read_parameters(keys.get("query"), request_sees, false);
  read_body(keys, request_sees, http);
  http.request.method = read_method(keys, http.request.body_encoding != request_encoding::none);
  read_class(keys.get("class"), http);
  http.cost = keys.get("cost_usd").dollars().value_or(0);
  for (const auto& element : keys.get("accept").one_or_many())
    if (const auto status = element.count(100, 599))
      http.accept.push_back(static_cast<int>(*status));
  http.paginate = read_pagination(keys.get("paginate"), http.classed_as);
  constexpr std::array<std::string_view, 1> response_kinds{"file"};
  const auto response = keys.get("response");
  http.wants_file = response.choice(response_kinds).has_value();
  if (http.wants_file && http.paginate)
    response.refuse("a file has no pages; keep either `response` or `paginate`");
  finish_kind(keys);
  return made;
}

} // namespace

} // namespace reeve::reading

namespace reeve {

const step_reader http_reader{
    .key = "http", .read = reading::read_http, .target_keys = {"method", "url"}};

} // namespace reeve
