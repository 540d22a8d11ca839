#include "net/gateway/page_replies.hpp"

#include "net/gateway/embedded.hpp"
#include "net/gateway/wrapped_exchange.hpp"
#include "runtime/base/json.hpp"

namespace reeve::api {
namespace {

/// It has no `form-action`, which would also stop a `respond` step's redirect to another site.
constexpr std::string_view visitor_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; frame-ancestors 'none'";

/// The rest of a bundled file's name is a hash.
std::string find_asset(std::string_view start, std::string_view ending) {
  for (const auto& file : web_files())
    if (file.path.starts_with(start) && file.path.ends_with(ending))
      return "/" + std::string{file.path};
  return {};
}

server_response problem_as_page(const server_response& given) {
  const auto details = parse_json(given.body);
  const auto text = [&details](std::string_view key) {
    return details ? text_member(*details, key) : std::string_view{};
  };
  auto page = html_reply(given.status, pages::document(page_assets(false), {text("title")}, "form",
                                                       pages::alert(text("detail"))));
  page.headers.insert(page.headers.end(), given.headers.begin(), given.headers.end());
  return page;
}

class page_exchange final : public wrapped_exchange {
public:
  using wrapped_exchange::wrapped_exchange;

  void reply(server_response response) override {
    const bool is_problem = response.content_type == "application/problem+json";
    wrapped_exchange::reply(is_problem ? problem_as_page(response) : std::move(response));
  }
};

} // namespace

pages::assets page_assets(bool with_script) {
  return {.style = find_asset("assets/visitor-", ".css"),
          .script = with_script ? find_asset("assets/visitor-", ".js") : "",
          .icon = find_asset("assets/icon-", ".svg")};
}

server_response html_reply(int status, std::string html) {
  return {.status = status,
          .body = std::move(html),
          .content_type = "text/html; charset=utf-8",
          .headers = {{"Content-Security-Policy", std::string{visitor_policy}},
                      {"X-Frame-Options", "DENY"},
                      // The address is a credential.
                      {"Referrer-Policy", "same-origin"},
                      {"X-Robots-Tag", "noindex"},
                      {"Cross-Origin-Resource-Policy", "same-origin"}}};
}

server_response see_other(std::string location) {
  return {.status = 303, .content_type = {}, .headers = {{"Location", std::move(location)}}};
}

exchange_ptr with_problems_as_pages(exchange_ptr exchange) {
  return std::make_shared<page_exchange>(std::move(exchange));
}

} // namespace reeve::api
