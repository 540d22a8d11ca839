#include "net/gateway/page_replies.hpp"

#include "net/gateway/embedded.hpp"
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

class page_exchange final : public exchange {
public:
  explicit page_exchange(exchange_ptr inner) : inner_(std::move(inner)) {}

  request& incoming() override { return inner_->incoming(); }
  void read_more(body_taker take) override { inner_->read_more(std::move(take)); }
  void reply(server_response response) override {
    const bool is_problem = response.content_type == "application/problem+json";
    inner_->reply(is_problem ? problem_as_page(response) : std::move(response));
  }
  void begin_stream(server_response head) override { inner_->begin_stream(std::move(head)); }
  void write(std::string piece, std::function<void()> written) override {
    inner_->write(std::move(piece), std::move(written));
  }
  void close_stream() override { inner_->close_stream(); }
  void hold(duration span, std::function<void(bool)> expired) override {
    inner_->hold(span, std::move(expired));
  }

private:
  exchange_ptr inner_;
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
