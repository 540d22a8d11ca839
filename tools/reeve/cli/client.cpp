#include "tools/reeve/cli/client.hpp"

#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"
#include "runtime/formats/file_names.hpp"

#include <curl/curl.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <random>

namespace reeve::cli {
namespace {

constexpr long connect_seconds = 10;
/// Longer than any `wait` that a command asks for.
constexpr long silence_seconds = 90;
constexpr std::size_t largest_page = 1000;
constexpr std::size_t largest_reply = 1024 * limits::megabyte;

std::string fresh_idempotency_key() {
  std::random_device source;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", source(), source(), source(), source());
}

bool is_loopback(const std::string& url) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> parsed{curl_url(), curl_url_cleanup};
  char* part = nullptr;
  if (curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK ||
      curl_url_get(parsed.get(), CURLUPART_HOST, &part, 0) != CURLUE_OK)
    return false;
  const auto host = to_lower(part);
  curl_free(part);
  const bool numeric = host.find_first_not_of("0123456789.") == std::string::npos;
  return host == "localhost" || host == "[::1]" || (numeric && host.starts_with("127."));
}

int ask_to_give_up(void* gives_up, curl_off_t /*to_receive*/, curl_off_t /*received*/,
                   curl_off_t /*to_send*/, curl_off_t /*sent*/) {
  return (*static_cast<std::function<bool()>*>(gives_up))() ? 1 : 0;
}

failure refusal(long status, std::string_view body, const std::string& url) {
  auto parsed = parse_json(body);
  if (!parsed || !integer_member(*parsed, "status"))
    return {status == 502 || status == 503 || status == 504 ? exit_code::unreachable
                                                            : exit_code::failed,
            fmt::format("{} answered with status {}, and not as a Reeve server does", url, status)};
  auto message = shown(*parsed, member(*parsed, "detail") != nullptr ? "detail" : "title");
  if (status == 401)
    return {exit_code::unreachable,
            fmt::format("{} refused the key\nGive a valid one with REEVE_KEY or --key.", url),
            std::move(*parsed)};
  for (const auto& error : elements(*parsed, "errors")) {
    const auto path = shown(error, "path");
    message += fmt::format("\n  {}{}{}", path, path.empty() ? "" : ": ", shown(error, "message"));
  }
  return {status == 400 || status == 422 ? exit_code::usage : exit_code::failed, std::move(message),
          std::move(*parsed)};
}

} // namespace

struct client::transfer {
  const char* method = "GET";
  std::string path;
  std::optional<std::string> body;
  std::vector<std::string> headers;
  std::function<void(std::string_view)> receive; ///< If set, gets a successful reply's bytes.
  std::FILE* source = nullptr;                   ///< If set, the body is read from it.
  std::uintmax_t source_bytes = 0;

  CURL* curl = nullptr;
  std::string url;
  std::string received;
  std::exception_ptr thrown; ///< By `receive`, and kept until libcurl is out of the way.

  [[nodiscard]] long status() const {
    long code = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &code);
    return code;
  }

  [[nodiscard]] std::string etag() const {
    curl_header* header = nullptr;
    if (curl_easy_header(curl, "ETag", 0, CURLH_HEADER, -1, &header) != CURLHE_OK)
      return {};
    // A proxy that compresses the response marks its tag as weak.
    const std::string_view tag = header->value;
    return std::string{tag.starts_with("W/") ? tag.substr(2) : tag};
  }

  static std::size_t take(char* bytes, std::size_t /*one*/, std::size_t count, void* self) {
    auto& call = *static_cast<transfer*>(self);
    try {
      if (call.receive && call.status() == 200)
        call.receive({bytes, count});
      else
        call.received.append(bytes, count);
    } catch (...) {
      call.thrown = std::current_exception();
    }
    return call.thrown || call.received.size() > largest_reply ? 0 : count;
  }
};

std::string resource_path(std::string_view collection, std::string_view name) {
  return fmt::format("/v1/{}/{}", collection, percent_encode(name));
}

std::string with_query(const std::string& path, std::string_view name, std::string_view value) {
  if (value.empty())
    return path;
  return fmt::format("{}{}{}={}", path, path.find('?') == std::string::npos ? '?' : '&', name,
                     percent_encode(value));
}

client::client(global_options options)
    : options_(std::move(options)), curl_(nullptr, curl_easy_cleanup) {}

void client::configure(transfer& call, const server_address& server) {
  if (!curl_)
    curl_.reset(curl_easy_init());
  auto* curl = call.curl = curl_.get();
  curl_easy_reset(curl);
  curl_easy_setopt(curl, CURLOPT_URL, (server.url + call.path).c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, call.method);
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "reeve/" REEVE_VERSION);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, connect_seconds);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, silence_seconds);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, &transfer::take);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &call);
  if (gives_up) {
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, &ask_to_give_up);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &gives_up);
  }
  if (!server.folder.empty() || is_loopback(server.url))
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
  if (const auto file = flag_or_variable(options_.ca_cert, "REEVE_CA_CERT"); !file.empty())
    curl_easy_setopt(curl, CURLOPT_CAINFO, file.c_str());
  if (call.source != nullptr) {
    curl_easy_setopt(curl, CURLOPT_POST, 1L);
    curl_easy_setopt(curl, CURLOPT_READDATA, call.source);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(call.source_bytes));
  } else if (call.body) {
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(call.body->size()));
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, call.body->c_str());
  }
}

std::optional<failure> client::execute(transfer& call) {
  // Looked up each time, since a local server may come back on another port.
  const auto server = locate_server(options_);
  if (!server)
    return server.error();
  if (!server->folder.empty())
    options_.data = server->folder.string();
  call.url = server->url;
  configure(call, *server);

  const std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers{
      curl_slist_append(nullptr, ("Authorization: Bearer " + server->key).c_str()),
      curl_slist_free_all};
  for (const auto& header : call.headers)
    curl_slist_append(headers.get(), header.c_str());
  curl_easy_setopt(call.curl, CURLOPT_HTTPHEADER, headers.get());
  std::array<char, CURL_ERROR_SIZE> detail{};
  curl_easy_setopt(call.curl, CURLOPT_ERRORBUFFER, detail.data());
  const auto code = curl_easy_perform(call.curl);
  curl_easy_setopt(call.curl, CURLOPT_ERRORBUFFER, nullptr);

  if (call.thrown)
    std::rethrow_exception(call.thrown);
  if (code == CURLE_ABORTED_BY_CALLBACK)
    return failure{exit_code::unreachable, "stopped waiting for " + call.url};
  if (code != CURLE_OK)
    return failure{exit_code::unreachable,
                   fmt::format("no answer from {}: {}{}", call.url,
                               detail.front() != '\0' ? detail.data() : curl_easy_strerror(code),
                               code == CURLE_PEER_FAILED_VERIFICATION
                                   ? "\nName a private certificate with REEVE_CA_CERT or --ca-cert."
                                   : "")};
  if (call.status() >= 300)
    return refusal(call.status(), call.received, call.url);
  return std::nullopt;
}

attempt<reply> client::send(const char* method, const std::string& path, const json::value* body,
                            const std::string& precondition) {
  transfer call{.method = method, .path = path};
  if (!precondition.empty())
    call.headers.push_back(precondition);
  if (body != nullptr) {
    call.body = to_json(*body);
    call.headers.emplace_back("Content-Type: application/json");
  }
  if (std::string_view{method} == "POST")
    call.headers.push_back("Idempotency-Key: " + fresh_idempotency_key());
  return perform_for_json(call);
}

attempt<reply> client::perform_for_json(transfer& call) {
  if (auto problem = execute(call))
    return std::move(*problem);
  if (call.status() == 204)
    return reply{call.status(), nullptr, call.etag()};
  auto parsed = parse_json(call.received);
  if (!parsed)
    return failure{exit_code::failed, fmt::format("cannot read the response of {}: {}", call.url,
                                                  parsed.error().message)};
  return reply{call.status(), std::move(*parsed), call.etag()};
}

attempt<json::value> client::get(const std::string& path) {
  auto response = send("GET", path, nullptr);
  if (!response)
    return response.error();
  return std::move(response->body);
}

attempt<json::value> client::post(const std::string& path, const json::value& body) {
  auto response = send("POST", path, &body);
  if (!response)
    return response.error();
  return std::move(response->body);
}

attempt<json::value> client::list(const std::string& path, std::size_t limit) {
  json::array items;
  std::string cursor;
  do {
    const auto wanted = limit == 0 ? largest_page : std::min(largest_page, limit - items.size());
    const auto page =
        get(with_query(with_query(path, "limit", std::to_string(wanted)), "cursor", cursor));
    if (!page)
      return page.error();
    if (!field(*page, "items").is_array())
      return failure{exit_code::failed,
                     "the response is not a Reeve server's; check REEVE_URL or --url"};
    for (const auto& item : elements(*page, "items"))
      items.push_back(item);
    cursor = shown(*page, "next_cursor");
  } while (!cursor.empty() && (limit == 0 || items.size() < limit));
  json::object joined;
  joined["items"] = std::move(items);
  joined["next_cursor"] = cursor.empty() ? json::value() : json::value(cursor);
  return joined;
}

attempt<json::value> client::upload(const std::string& path, std::string bytes) {
  transfer call{"PUT", path, std::move(bytes), {"Content-Type: application/octet-stream"}};
  auto response = perform_for_json(call);
  if (!response)
    return response.error();
  return std::move(response->body);
}

attempt<json::value> client::upload_file(const std::filesystem::path& file) {
  std::error_code error;
  const auto size = std::filesystem::file_size(file, error);
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> source{std::fopen(file.c_str(), "rb"),
                                                               &std::fclose};
  if (!source)
    error.assign(errno, std::generic_category());
  if (error)
    return failure{exit_code::usage,
                   fmt::format("cannot read {}: {}", file.string(), error.message())};
  const auto name = file.filename().string();
  transfer call{.method = "POST",
                .path = with_query("/v1/files", "filename", name),
                .headers = {"Content-Type: " + content_type_for(name)},
                .source = source.get(),
                .source_bytes = size};
  auto response = perform_for_json(call);
  if (!response)
    return response.error();
  return std::move(response->body);
}

attempt<std::string> client::download(const std::string& path) {
  transfer call{.path = path};
  if (auto problem = execute(call))
    return std::move(*problem);
  return std::move(call.received);
}

std::optional<failure> client::download(const std::string& path,
                                        const std::function<void(std::string_view)>& receive) {
  transfer call{.path = path, .receive = receive};
  return execute(call);
}

std::optional<failure> client::stream(const std::string& path, const std::string& last_event_id,
                                      const std::function<void(std::string_view)>& receive) {
  transfer call{.path = path, .headers = {"Accept: text/event-stream"}, .receive = receive};
  if (!last_event_id.empty())
    call.headers.push_back("Last-Event-ID: " + last_event_id);
  return execute(call);
}

} // namespace reeve::cli
