#include "net/gateway/pages.hpp"

#include "net/gateway/embedded.hpp"
#include "net/gateway/handlers.hpp"
#include "runtime/base/text.hpp"

#include <algorithm>

namespace reeve::api {
namespace {

constexpr std::string_view content_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'";

constexpr auto types_by_ending = std::to_array<std::pair<std::string_view, std::string_view>>({
    {".html", "text/html; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".txt", "text/plain; charset=utf-8"},
    {".svg", "image/svg+xml"},
    {".png", "image/png"},
    {".woff2", "font/woff2"},
});

std::string_view type_of(std::string_view path) {
  for (const auto& [ending, type] : types_by_ending)
    if (path.ends_with(ending))
      return type;
  return "application/octet-stream";
}

/// Whether a header such as `Accept` names the choice, and not with a weight of zero.
bool names_choice(std::string_view header, std::string_view choice) {
  return std::ranges::any_of(split(header, ','), [&](std::string_view entry) {
    const auto weight = entry.find("q=");
    return equals_ignoring_case(trim(entry.substr(0, entry.find(';'))), choice) &&
           (weight == std::string_view::npos ||
            entry.find_first_of("123456789", weight) != std::string_view::npos);
  });
}

void send_embedded(const api_call& call, const embedded_file& file, std::string caching) {
  const bool is_packed = file.gzipped.size() < file.bytes.size() &&
                         names_choice(call.incoming().header("accept-encoding"), "gzip");
  server_response reply{.body = std::string{is_packed ? file.gzipped : file.bytes},
                        .content_type = type_of(file.path),
                        .headers = {{"Cache-Control", std::move(caching)},
                                    {"Vary", "Accept-Encoding"},
                                    {"Content-Security-Policy", std::string{content_policy}},
                                    {"X-Frame-Options", "DENY"},
                                    {"Referrer-Policy", "same-origin"},
                                    {"Cross-Origin-Opener-Policy", "same-origin"},
                                    {"Cross-Origin-Resource-Policy", "same-origin"}}};
  if (is_packed)
    reply.headers.emplace_back("Content-Encoding", "gzip");
  call.exchange->reply(std::move(reply));
}

} // namespace

bool serve_page(const api_call& call, const route* found) {
  const auto& incoming = call.incoming();
  if (incoming.method != "GET" || !names_choice(incoming.header("accept"), "text/html"))
    return false;
  const auto* index = find_embedded(web_files(), "index.html");
  if (index == nullptr)
    return false;
  // People get a run's `url` in Slack and email, so a browser is redirected to the run's page.
  if (found != nullptr && found->handler == get_run && call.bearer().empty())
    call.exchange->reply(
        {.status = 303,
         .content_type = {},
         .headers = {{"Location", "/runs/" + percent_encode(call.names.front())}}});
  else if (is_under_route(incoming))
    return false;
  else
    send_embedded(call, *index, "no-store");
  return true;
}

void get_asset(api_call& call) {
  const auto* file = find_embedded(web_files(), "assets/" + call.names.front());
  if (file == nullptr)
    refuse(404, "There is no such file. If Reeve was upgraded, load the page again.");
  // The name holds a hash of the content, so the file can be cached for good.
  send_embedded(call, *file, "public, max-age=31536000, immutable");
}

} // namespace reeve::api
