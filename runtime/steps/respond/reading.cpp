// Reads the keys of a `respond` step.

#include "runtime/base/text.hpp"
#include "runtime/definition/request_parts.hpp"
#include "runtime/steps/respond/respond.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace reeve::reading {
namespace {

/// The web app has the same host, and a browser or a proxy applies these to all of it.
constexpr auto host_wide_headers = std::to_array<std::string_view>(
    {"set-cookie", "set-cookie2", "set-login", "clear-site-data", "strict-transport-security",
     "alt-svc", "accept-ch", "nel", "report-to", "reporting-endpoints", "service-worker-allowed",
     "use-as-dictionary", "x-sendfile"});
constexpr auto servers_own_headers = std::to_array<std::string_view>(
    {"content-length", "transfer-encoding", "connection", "keep-alive", "upgrade", "trailer",
     "date", "x-content-type-options"});

void check_reply_header(std::string_view name, const field& source) {
  const auto lower = to_lower(name);
  if (contains(host_wide_headers, lower) || lower.starts_with("x-accel-"))
    source.refuse(
        fmt::format("a reply cannot have {}, which would reach Reeve's web app too", name));
  else if (contains(servers_own_headers, lower))
    source.refuse(fmt::format("Reeve sets {} itself", name));
  else if (lower.starts_with("access-control-"))
    source.refuse("Reeve sets this itself, for the sites in the stimulus's `origins`");
}

value_template read_reply_status(const field& source, const visibility& sees) {
  if (source &&
      !(is_text(source.value()) && to_display(source.value()).find("{{") != std::string::npos))
    source.count(least_reply_status, most_reply_status);
  return read_value_template(source, sees);
}

void check_reply_text(const field& source, const respond_step& made) {
  if (!is_text(source.value()))
    return source.refuse("`body` is text or a file; to send JSON, use `json`");
  const bool has_type = std::ranges::any_of(made.headers, [](const auto& header) {
    return equals_ignoring_case(header.first, "content-type");
  });
  if (!has_type && trim(source.value().get_string()).starts_with('<'))
    source.warn("this looks like markup, but is sent as text/plain; add a `Content-Type` header, "
                "such as `text/html`");
}

step_kind_ptr read_respond(const field& source, const step_position& at) {
  auto made = std::make_shared<respond_step>();
  if (source.value().is_null())
    source.value().emplace_object();
  object_reader keys{source};
  made->status = read_reply_status(keys.get_or_fill("status", least_reply_status), at.sees());
  for (const auto& [name, header] : header_members(keys.get("headers"))) {
    check_reply_header(name, header);
    lower_header_names(header);
    if (const auto text = read_header_text(header))
      if (auto value = parse_template(header, *text, at.sees()))
        made->headers.emplace_back(name, *std::move(value));
  }
  const auto as_json = keys.get_even_null("json");
  const auto as_text = keys.get("body");
  if (as_json && as_text)
    as_text.refuse("a reply has one body; keep either `json` or `body`");
  if (as_text)
    check_reply_text(as_text, *made);
  if (as_json || as_text) {
    made->body_encoding = as_json ? request_encoding::json : request_encoding::raw;
    made->body = read_value_template(as_json ? as_json : as_text, at.sees());
  }
  finish_kind(keys);
  return made;
}

} // namespace

} // namespace reeve::reading

namespace reeve {

const step_reader respond_reader{
    .key = "respond", .read = reading::read_respond, .takes_null = true};

} // namespace reeve
