#include "runtime/base/headers.hpp"
#include "runtime/base/text.hpp"
#include "runtime/definition/resource.hpp"
#include "runtime/definition/sections.hpp"
#include "runtime/definition/source_text.hpp"

#include <fmt/core.h>

#include <array>
#include <set>
#include <tuple>

namespace reeve::reading {
namespace {

constexpr std::uint32_t max_pages = 100'000;
constexpr std::array<std::string_view, 7> methods{"GET",   "HEAD",   "POST",   "PUT",
                                                  "PATCH", "DELETE", "OPTIONS"};

struct body_kind {
  std::string_view key;
  http_step::encoding encoding;
};

constexpr std::array body_kinds{body_kind{"json", http_step::encoding::json},
                                body_kind{"form", http_step::encoding::form},
                                body_kind{"multipart", http_step::encoding::multipart},
                                body_kind{"body", http_step::encoding::raw}};

/// Whether no data can change where the request goes.
bool has_literal_host(const text_template& url) {
  const auto prefix = url.literal_prefix();
  const auto authority = url_authority(prefix);
  return url.holes().empty() || (authority && authority->end() != prefix.end());
}

/// Also decides whether the request may carry secrets.
text_template read_url(const field& source, visibility& sees) {
  // Without a URL to judge by, a fault for each secret would only mislead.
  sees.secrets = secret_use::allowed;
  lower_header_names(source);
  const auto text = source.filled_text();
  const auto url = text ? source.accept(text_template::parse(trim(*text))) : std::nullopt;
  if (!url)
    return {};
  const auto prefix = url->literal_prefix();
  if (!has_literal_host(*url))
    sees.secrets = secret_use::needs_literal_host;
  if (has_literal_host(*url) || (!prefix.empty() && !url_authority(prefix)))
    check_literal_url(source, prefix);
  check_holes(source, *url, sees);
  return *url;
}

std::optional<text_template> read_header_value(std::string_view name, const field& source,
                                               const visibility& sees) {
  if (source.value().is_structured()) {
    source.refuse_type("text, a number, or true or false");
    return std::nullopt;
  }
  lower_header_names(source);
  const auto given = to_display(source.value());
  const auto text = trim(given);
  auto value = source.accept(text_template::parse(text));
  if (!value)
    return std::nullopt;
  check_holes(source, *value, sees);
  if (text.find_first_of(std::string_view{"\r\n\0", 3}) != std::string_view::npos)
    source.refuse("a header's value must be on one line");
  if (looks_secret(name) && !text.empty() && value->holes().empty())
    source.warn("this looks like a credential, and anyone who can read the automation can see it; "
                "store it with `reeve secret set NAME` and write {{ secrets.NAME }}");
  return value;
}

void read_headers(const field& source, const visibility& sees, http_step& http) {
  std::set<std::string> seen;
  for (const auto& [name, header] : source.members()) {
    if (!is_word(name, "!#$%&'*+-.^_`|~"))
      header.refuse(fmt::format("{} is no legal header name; use letters, digits and `-`, without "
                                "spaces or a colon",
                                quote(name)));
    else if (!seen.insert(to_lower(name)).second)
      header.refuse(fmt::format("the header {} is given twice; keep one", quote(name)));
    if (auto value = read_header_value(name, header, sees))
      http.headers.emplace_back(name, *std::move(value));
  }
}

/// Names and values, or one template that gives them.
value_template read_parameters(const field& source, const visibility& sees) {
  if (source && !(is_text(source.value()) && source.value().get_string().starts_with("{{")))
    std::ignore = source.members();
  return read_value_template(source, sees);
}

value_template read_body_as(http_step::encoding encoding, const field& source,
                            const visibility& sees) {
  if (encoding == http_step::encoding::form || encoding == http_step::encoding::multipart)
    return read_parameters(source, sees);
  if (encoding == http_step::encoding::raw && !is_text(source.value()))
    source.refuse("`body` is text that is sent as it is; to send JSON, use `json`");
  return read_value_template(source, sees);
}

void read_body(object_reader& keys, const visibility& sees, http_step& http) {
  std::string_view chosen;
  for (const auto& [key, encoding] : body_kinds) {
    const auto source =
        encoding == http_step::encoding::json ? keys.get_even_null(key) : keys.get(key);
    if (!source)
      continue;
    if (!chosen.empty())
      source.refuse(fmt::format("a request has one body; keep either `{}` or `{}`", chosen, key));
    chosen = key;
    http.body_encoding = encoding;
    http.body = read_body_as(encoding, source, sees);
  }
}

std::string read_method(object_reader& keys, bool has_body) {
  const std::string_view usual = has_body ? "POST" : "GET";
  const auto source = keys.get_or_fill("method", json::value(usual));
  const auto chosen = source.choice(methods);
  const auto method = chosen ? methods.at(*chosen) : usual;
  if (has_body && class_of_method(method) == action_class::read)
    source.refuse(fmt::format("a {} request has no body; use `method: POST`, or `query`", method));
  return std::string{method};
}

pagination read_pagination(const field& source) {
  object_reader keys{source};
  pagination rule;
  rule.items = read_path(keys.get("items")).value_or(path{});
  const auto next = keys.get_or_fill("next", "link");
  const bool by_link = !next || equals_ignoring_case(to_display(next.value()), "link");
  if (!by_link)
    rule.next = read_path(next);
  const auto param = keys.get("param");
  rule.param = param.filled_text().value_or("");
  if (param && by_link)
    param.refuse("`param` sends a cursor, so set `next` to the cursor's path in the reply");
  rule.more = read_payload_filter(keys.get("while"));
  rule.max_pages = keys.get_or_fill("max_pages", std::int64_t{rule.max_pages})
                       .count(1, max_pages)
                       .value_or(rule.max_pages);
  keys.finish();
  return rule;
}

} // namespace

http_step read_http(object_reader& keys, const visibility& sees) {
  http_step http;
  auto request_sees = sees;
  http.url = read_url(keys.require("url"), request_sees);
  read_headers(keys.get("headers"), request_sees, http);
  http.query = read_parameters(keys.get("query"), request_sees);
  read_body(keys, request_sees, http);
  http.method = read_method(keys, http.body_encoding != http_step::encoding::none);
  // Frozen, and not filled in: a stored `read` would outlive an edit from GET to POST.
  http.harm = keys.get("class").choice_or(action_class_names, class_of_method(http.method));
  http.cost = keys.get("cost_usd").dollars().value_or(0);
  for (const auto& element : keys.get("accept").one_or_many())
    if (const auto status = element.count(100, 599))
      http.accept.push_back(static_cast<int>(*status));
  if (const auto source = keys.get("paginate")) {
    if (http.harm != action_class::read)
      source.refuse("only a read can be paginated; if this request changes nothing, add "
                    "`class: read`");
    http.paginate = read_pagination(source);
  }
  return http;
}

} // namespace reeve::reading
