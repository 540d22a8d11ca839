#include "net/http/server.hpp"

#include "runtime/base/limits.hpp"
#include "tests/net/http/site.hpp"

#include <catch2/catch.hpp>
#include <openssl/pem.h>
#include <openssl/x509.h>

#include <atomic>
#include <filesystem>
#include <list>
#include <thread>

namespace reeve {
namespace {

using namespace http_test;
using namespace std::chrono_literals;
using Catch::Contains;
using Catch::EndsWith;

auto has_status(int status) {
  return Catch::StartsWith("HTTP/1.1 " + std::to_string(status) + " ");
}

std::string get(const std::string& target, const std::string& headers = "") {
  return "GET " + target + " HTTP/1.1\r\nHost: x\r\n" + headers + "\r\n";
}

std::string post_head(const std::string& target, std::size_t length, const std::string& more = "") {
  return "POST " + target + " HTTP/1.1\r\n" + more + "Content-Length: " + std::to_string(length) +
         "\r\n\r\n";
}

std::string post(const std::string& target, const std::string& body) {
  return post_head(target, body.size()) + body;
}

const std::string chunked_head = "POST /echo HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n";

/// A self-signed certificate and its key, in files that last as long as it does.
struct identity_files {
  identity_files() {
    folder = (std::filesystem::temp_directory_path() / "reeve-tls-XXXXXX").string();
    REQUIRE(mkdtemp(folder.data()) != nullptr);
    options.tls_cert = folder + "/cert.pem";
    options.tls_key = folder + "/key.pem";
    auto* key = EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256");
    auto* certificate = X509_new();
    X509_gmtime_adj(X509_getm_notBefore(certificate), 0);
    X509_gmtime_adj(X509_getm_notAfter(certificate), 3600);
    X509_set_pubkey(certificate, key);
    X509_sign(certificate, key, EVP_sha256());
    auto* file = BIO_new_file(options.tls_cert.c_str(), "w");
    PEM_write_bio_X509(file, certificate);
    BIO_free(file);
    file = BIO_new_file(options.tls_key.c_str(), "w");
    PEM_write_bio_PrivateKey(file, key, nullptr, nullptr, 0, nullptr, nullptr);
    BIO_free(file);
    X509_free(certificate);
    EVP_PKEY_free(key);
  }
  ~identity_files() {
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
  }

  std::string folder;
  server_options options;
};

std::string listen_fault(const server_options& options) {
  const auto server = http_server::listen(options);
  return server ? "listening" : server.error().message;
}

} // namespace

TEST_CASE("a problem is JSON whatever its detail", "[http]") {
  const auto response = problem(429, "a \"b\" \xFF", R"("errors":[])");
  CHECK(response.body == R"({"type":"about:blank","title":"Too Many Requests","status":429,)"
                         "\"detail\":\"a \\\"b\\\" \uFFFD\",\"errors\":[]}");
  CHECK(find_header(response.headers, "retry-after"));
  CHECK(find_header(problem(401, "").headers, "www-authenticate"));
}

TEST_CASE("targets are read as clients really send them", "[http]") {
  const site web;
  auto client = web.connect();
  const std::vector<std::pair<std::string, std::string>> cases{
      {"/", "GET"},
      {"//v1//a%2Fb+c/", "GET <v1> <a/b+c>"},
      {"/é?a[0]={x|y}&q=1+2%2B&flag", "GET <é> a[0]:{x|y} q:1 2+ flag:"},
      {"/100%?n=%C3%A4&p=%zz", "GET <100%> n:ä p:%zz"},
      {"http://host:1/a?b=/c", "GET <a> b:/c"},
  };
  for (const auto& [target, described] : cases)
    CHECK_THAT(client.ask(get(target)), has_status(200) && EndsWith("\r\n\r\n" + described));
  CHECK_THAT(client.ask(get("/", "x-TAG: !\r\n")), EndsWith("GET!") && Contains("nosniff"));
}

TEST_CASE("pipelined requests get their responses in order, also after a half-close", "[http]") {
  const site web;
  auto client = web.connect();
  client.send(post("/echo", "one") + "\r\nHEAD /two HTTP/1.1\r\n\r\n" + get("/empty") +
              get("/throw") + get("/drop") + get("/last"));
  client.finish_sending();
  CHECK_THAT(client.read_response(), EndsWith("one"));
  CHECK_THAT(client.read_through("\r\n\r\n"), Contains("Content-Length: 9\r\n"));
  CHECK_THAT(client.read_response(),
             has_status(204) && !Contains("Content-Length") && !Contains("\nEvil"));
  CHECK_THAT(client.read_response(), has_status(500) && !Contains("deliberate"));
  CHECK_THAT(client.read_response(), has_status(503) && Contains("Retry-After"));
  CHECK_THAT(client.read_to_end(), EndsWith("GET <last>"));
}

TEST_CASE("no header can split a response", "[http]") {
  site web;
  auto client = web.connect();
  const auto text = GENERATE(as<std::string>{}, "a\r\nEvil: b", "a\nEvil: b", "a\rEvil: b",
                             "a\r\n\r\nEvil", std::string("a\0Evil", 6));
  client.send("GET /keep HTTP/1.1\r\n\r\n");
  const auto call = web.next_kept();
  if (GENERATE(false, true))
    call->open_stream(text);
  else
    call->reply({200, "", text, {{"X-Note", text}, {text, "value"}}});
  const auto head = client.read_through("\r\n\r\n");
  CHECK_THAT(head, has_status(200) && Contains(" Evil") && Contains("Cache-Control"));
  CHECK_THAT(head, !Contains("\nEvil") && !Contains("\rEvil"));
  CHECK(head.find('\0') == std::string::npos);
}

TEST_CASE("a header that is too long to send fails only its response", "[http]") {
  site web;
  auto client = web.connect();
  client.send("GET /keep HTTP/1.1\r\n\r\nGET /next HTTP/1.1\r\n\r\n");
  web.next_kept()->reply({.headers = {{"Location", std::string(70'000, 'a')}}});
  CHECK_THAT(client.read_response(), has_status(500));
  CHECK_THAT(client.read_response(), EndsWith("GET <next>"));
}

TEST_CASE("HTTP/1.0 keeps its connection only on request", "[http]") {
  const site web;
  auto client = web.connect();
  CHECK_THAT(client.ask("GET / HTTP/1.0\r\nConnection: Keep-Alive\r\n\r\n"),
             Contains("keep-alive"));
  client.send("GET /a HTTP/1.0\r\n\r\n");
  CHECK_THAT(client.read_to_end(), EndsWith("<a>"));
}

TEST_CASE("a chunked body may arrive a byte at a time", "[http]") {
  const site web;
  auto client = web.connect();
  const std::vector<std::pair<std::string, std::string>> cases{
      {"2;x=y\r\nab\r\n1\r\nc\r\n0\r\nX-Tag: t\r\n\r\n", "abc"}, {"0\r\n\r\n", ""}};
  for (const auto& [chunks, body] : cases) {
    for (const char byte : chunked_head + chunks) {
      client.send({&byte, 1});
      std::this_thread::sleep_for(500us);
    }
    CHECK_THAT(client.read_response(), has_status(200) && EndsWith("\r\n\r\n" + body));
  }
}

TEST_CASE("a client that expects 100 Continue is asked only for a body that fits", "[http]") {
  const site web;
  auto client = web.connect();
  CHECK_THAT(client.ask(post_head("/echo", 2, "Expect: 100-Continue\r\n")), has_status(100));
  CHECK_THAT(client.ask("hi"), EndsWith("hi"));
  CHECK_THAT(client.ask(post_head("/echo", limits::body_bytes + 1, "Expect: 100-continue\r\n")),
             has_status(413));
}

TEST_CASE("malformed and oversized requests get a problem, and their connection ends", "[http]") {
  const site web;
  std::string many_headers;
  for (int count = 0; count < 300; ++count)
    many_headers += "A: b\r\n";
  const std::string half = "A: " + std::string(33'000, 'a') + "\r\n";
  const std::vector<std::pair<std::string, int>> cases{
      {"\x16\x03\x01 hello", 400},
      {get("/a b"), 400},
      {get("a"), 400},
      {get("/", "No colon\r\n"), 400},
      {get("/", "Content-Length: -1\r\n"), 400},
      {get("/", "Content-Length: 1\r\nTransfer-Encoding: chunked\r\n"), 400},
      {get("/", "Transfer-Encoding: gzip\r\n") + get("/smuggled"), 400},
      {chunked_head + "zz\r\n", 400},
      {chunked_head + "1;" + std::string(100'000, 'x'), 400},
      {get("/" + std::string(70'000, 'a')), 431},
      {get("/", half + half), 431},
      {get("/", many_headers), 431},
      {chunked_head + "FFFFFFFF\r\n", 413},
      {post("/echo", std::string(limits::body_bytes + 1, 'x')), 413},
  };
  for (const auto& [bytes, status] : cases) {
    CAPTURE(bytes.substr(0, 80));
    auto client = web.connect();
    CHECK_THAT(client.ask(bytes), has_status(status) && Contains("application/problem+json"));
    CHECK(client.read_to_end().empty());
  }
  CHECK_THAT(web.connect().ask(get("/", "A: " + std::string(65'000, 'a') + "\r\n")),
             has_status(200));
}

TEST_CASE("the largest body passes while other clients stall", "[http]") {
  const site web;
  std::list<raw_client> stalled;
  for (int count = 0; count < 100; ++count)
    stalled.emplace_back(web.server->port()).send(post_head("/echo", limits::body_bytes) + "x");
  std::string body(limits::body_bytes, 'x');
  body.back() = '!';
  auto client = web.connect();
  REQUIRE(client.send(post("/echo", body)));
  CHECK_THAT(web.connect().ask(get("/")), has_status(200));
  const bool echoed = client.read_response().ends_with("\r\n\r\n" + body);
  CHECK(echoed);
}

TEST_CASE("each wait for a client has a total time limit", "[http]") {
  server_options options;
  SECTION("headers, and a body") {
    const bool in_body = GENERATE(false, true);
    (in_body ? options.body_timeout : options.header_timeout) = 100ms;
    const site web{options};
    auto client = web.connect();
    client.send(in_body ? post_head("/echo", 1000) : "GET /");
    int trickled = 0;
    while (trickled < 300 && client.silent_for(10ms) && client.send("x"))
      ++trickled;
    CHECK(trickled < 300);
    CHECK(client.read_to_end().substr(0, 12) == (in_body ? "HTTP/1.1 408" : ""));
  }
  SECTION("a large body has that time for each part") {
    options.body_timeout = 2s;
    const site web{options};
    auto client = web.connect();
    const std::string part(4 * limits::megabyte + 1, 'x');
    client.send(post_head("/", 3 * part.size()));
    for (int sent = 0; sent < 3; ++sent) {
      CHECK(client.silent_for(700ms));
      client.send(part);
    }
    CHECK_THAT(client.ask(""), has_status(200));
  }
  SECTION("the next request") {
    options.idle_timeout = 50ms;
    const site web{options};
    auto client = web.connect();
    CHECK_THAT(client.ask(get("/")), has_status(200));
    CHECK(client.read_to_end().empty());
  }
  SECTION("reading the response") {
    options.write_timeout = 50ms;
    site web{options};
    auto client = web.connect();
    client.send(get("/keep"));
    const auto call = web.next_kept();
    call->open_stream("text/plain");
    call->write(std::string(limits::body_bytes, 'x'), [call] {});
    CHECK(eventually([&] { return call.use_count() == 1; }));
    CHECK(client.read_to_end().size() < limits::body_bytes);
  }
}

TEST_CASE("bodies in flight are bounded until their exchanges are released", "[http]") {
  server_options options;
  options.max_body_bytes_in_flight = 250'000;
  options.room_timeout = 100ms;
  site web{options};
  const std::string large(200'000, 'x');
  auto first = web.connect();
  first.send(post("/keep", large));
  auto call = web.next_kept();
  CHECK_THAT(web.connect().ask(post("/", large)), has_status(429) && Contains("Retry-After"));
  CHECK_THAT(web.connect().ask(chunked_head + "30d40\r\n" + large), has_status(429));
  CHECK_THAT(web.connect().ask(post("/", std::string(60'000, 'x'))), has_status(200));
  call.reset();
  CHECK_THAT(first.read_response(), has_status(503));
  CHECK_THAT(web.connect().ask(post("/", large)), has_status(200));
}

TEST_CASE("a stalled upload gives way when room runs out", "[http]") {
  server_options options;
  options.max_body_bytes_in_flight = 250'000;
  options.body_timeout = 2400ms;
  const site web{options};
  auto stalled = web.connect();
  stalled.send(post_head("/", 200'001) + std::string(200'000, 'x'));
  REQUIRE(stalled.silent_for(500ms));
  CHECK_THAT(web.connect().ask(post("/", std::string(200'000, 'x'))), has_status(200));
  CHECK_FALSE(stalled.silent_for(100ms));
}

TEST_CASE("pending requests are bounded, but held ones are not counted", "[http]") {
  server_options options;
  options.max_pending_requests = 1;
  site web{options};
  auto first = web.connect();
  first.send(get("/keep"));
  const auto call = web.next_kept();
  auto second = web.connect();
  CHECK_THAT(second.ask(get("/")), has_status(429));
  call->hold(1h, [](bool) {});
  CHECK(eventually([&] { return has_status(200).match(second.ask(get("/"))); }));
}

TEST_CASE("a new connection displaces the quietest, never one that awaits a response", "[http]") {
  server_options options;
  options.max_connections = 3;
  site web{options};
  auto waiting = web.connect();
  waiting.send(get("/keep"));
  const auto call = web.next_kept();
  auto active = web.connect();
  auto quiet = web.connect();
  quiet.ask(get("/"));
  active.ask(get("/"));
  CHECK_THAT(web.connect().ask(get("/")), has_status(200));
  CHECK(quiet.read_to_end().empty());
  CHECK_THAT(active.ask(get("/")), has_status(200));
  call->reply({201, "{}"});
  CHECK_THAT(waiting.read_response(), has_status(201));
}

TEST_CASE("a hold ends by its time, a response or a hang-up", "[http]") {
  site web;
  auto client = web.connect();
  client.send(get("/keep"));
  const auto call = web.next_kept();
  const auto ran = std::make_shared<std::atomic<bool>>(false);
  call->hold(1h, [ran](bool) { *ran = true; });
  SECTION("time, of a later hold") {
    call->hold(10ms, [call](bool stopping) { call->reply({stopping ? 500 : 202, "{}"}); });
    CHECK_THAT(client.read_response(), has_status(202));
  }
  SECTION("a response, with the next request waiting") {
    client.send(get("/next"));
    CHECK(client.silent_for(20ms));
    call->reply({201, "{}"});
    call->reply({500, "{}"});
    CHECK_THAT(client.read_response(), has_status(201));
    CHECK_THAT(client.read_response(), EndsWith("<next>"));
  }
  SECTION("a hang-up") {
    client.finish_sending();
  }
  CHECK(eventually([&] { return ran.use_count() == 1; }));
  CHECK_FALSE(*ran);
}

TEST_CASE("a stream sends its pieces as they come", "[http]") {
  site web;
  auto client = web.connect();
  const auto open = [&](const std::string& asking) {
    client.send(asking);
    auto call = web.next_kept();
    call->open_stream("text/event-stream");
    CHECK_THAT(client.read_response(), has_status(200) && Contains("text/event-stream"));
    return call;
  };
  SECTION("in chunks") {
    const auto call = open(get("/keep"));
    call->write("", [call] { call->write("0123456789", nullptr); });
    CHECK(client.read_through("9\r\n") == "a\r\n0123456789\r\n");
    call->close_stream();
    CHECK(client.read_through("\r\n\r\n") == "0\r\n\r\n");
    CHECK_THAT(client.ask(get("/")), has_status(200));
  }
  SECTION("bare, to HTTP/1.0") {
    const auto call = open("GET /keep HTTP/1.0\r\nConnection: keep-alive\r\n\r\n");
    call->write("abc", nullptr);
    call->close_stream();
    CHECK(client.read_to_end() == "abc");
  }
  SECTION("not at all, to HEAD") {
    open("HEAD /keep HTTP/1.1\r\n\r\n")->write("abc", nullptr);
    CHECK_THAT(client.ask(get("/")), has_status(200));
  }
  SECTION("and breaks off if it is dropped") {
    open(get("/keep"))->write("abc", nullptr);
    CHECK(client.read_to_end() == "3\r\nabc\r\n");
  }
}

TEST_CASE("stopping ends holds, waits for responses and frees the port", "[http]") {
  site web;
  auto idle = web.connect();
  idle.ask(get("/"));
  auto holding = web.connect();
  holding.send(get("/keep"));
  const auto held = web.next_kept();
  held->hold(1h, [held](bool stopping) { held->reply({stopping ? 202 : 500, "{}"}); });
  auto waiting = web.connect();
  waiting.send(get("/keep"));
  const auto slow = web.next_kept();

  std::jthread stopper{[&] { web.server->stop(1min); }};
  CHECK(idle.read_to_end().empty());
  CHECK_THAT(holding.read_to_end(), has_status(202));
  CHECK_THROWS(web.connect());
  slow->reply({201, "{}"});
  CHECK_THAT(waiting.read_to_end(), has_status(201) && Contains("Connection: close"));
  stopper.join();
  CHECK(listen_fault({.port = web.server->port()}) == "listening");
}

TEST_CASE("an exchange may outlive its server", "[http]") {
  site web;
  auto client = web.connect();
  client.send(get("/keep"));
  const auto call = web.next_kept();
  web.server->stop(10ms);
  web.server.reset();
  call->hold(1ms, [call](bool) {});
  call->reply({200, "{}"});
  CHECK(call.use_count() == 1);
  CHECK(client.read_to_end().empty());
}

TEST_CASE("TLS 1.2 and later are served", "[http]") {
  const identity_files files;
  const site web{files.options};
  const std::string body(300'000, 'x');
  for (const int version : {TLS1_2_VERSION, TLS1_3_VERSION}) {
    auto client = web.connect();
    REQUIRE(client.start_tls(version));
    const bool echoed = client.ask(post("/echo", body)).ends_with(body);
    CHECK(echoed);
    CHECK_THAT(client.ask(post("/", std::string(limits::body_bytes + 1, 'x'))), has_status(413));
    CHECK(client.read_to_end().empty());
  }
  CHECK_FALSE(web.connect().start_tls(TLS1_1_VERSION));
  CHECK_THAT(web.connect().ask(get("/")), !Contains("HTTP"));
}

TEST_CASE("a server that cannot listen says why", "[http]") {
  const identity_files files;
  const identity_files others;
  const auto& cert = files.options.tls_cert;
  const auto& key = files.options.tls_key;
  CHECK_THAT(listen_fault({.tls_cert = cert + "x", .tls_key = key}),
             Contains("cannot read the TLS certificate") && Contains("No such file"));
  CHECK_THAT(listen_fault({.tls_cert = cert, .tls_key = key + "x"}), Contains("read the TLS key"));
  CHECK_THAT(listen_fault({.tls_cert = key, .tls_key = cert}), Contains("a PEM certificate"));
  CHECK_THAT(listen_fault({.tls_cert = cert}), Contains("--tls-key"));
  CHECK_THAT(listen_fault({.tls_key = key}), Contains("--tls-cert"));
  CHECK_THAT(listen_fault({.tls_cert = cert, .tls_key = others.options.tls_key}),
             Contains("does not belong"));

  const site web{{.host = "localhost"}};
  CHECK_THAT(web.connect().ask(get("/")), has_status(200));
  CHECK_THAT(listen_fault({.port = web.server->port()}), Contains("the port is in use"));
}

} // namespace reeve
