#pragma once

#include "net/http/server.hpp"
#include "tests/net/http/client.hpp"

#include <catch2/catch.hpp>

#include <mutex>
#include <thread>

namespace reeve::http_test {

inline bool eventually(const std::function<bool()>& holds) {
  for (int tries = 0; tries < 5000 && !holds(); ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds{2});
  return holds();
}

/// A server whose path says what its handler does. `/keep` leaves the response to the test.
class site {
public:
  explicit site(const server_options& options = {}) : server(*http_server::listen(options)) {
    server->start([this](const exchange_ptr& call) { route(call); });
  }
  ~site() { server.reset(); }

  [[nodiscard]] raw_client connect() const { return raw_client{server->port()}; }

  exchange_ptr next_kept() {
    exchange_ptr call;
    REQUIRE(eventually([&] {
      const std::lock_guard lock{mutex_};
      if (!call)
        call = std::exchange(kept_, nullptr);
      return call != nullptr;
    }));
    return call;
  }

  std::unique_ptr<http_server> server;

private:
  static std::string describe(const request& asked) {
    std::string text = asked.method;
    for (const auto& segment : asked.segments)
      text += " <" + segment + ">";
    for (const auto& [name, value] : asked.query)
      text.append(" ").append(name).append(":").append(value);
    return text.append(asked.header("X-Tag"));
  }

  void route(const exchange_ptr& call) {
    auto& asked = call->incoming();
    if (asked.path == "/throw")
      throw std::runtime_error{"a test's deliberate exception"};
    if (asked.path == "/echo") {
      call->reply({200, std::move(asked.body)});
    } else if (asked.path == "/empty") {
      call->reply({204, "ignored", "text/plain", {{"X-Note", "a\r\nEvil: b"}}});
    } else if (asked.path == "/keep") {
      const std::lock_guard lock{mutex_};
      kept_ = call;
    } else if (asked.path != "/drop") {
      call->reply({200, describe(asked), "text/plain"});
    }
  }

  std::mutex mutex_;
  exchange_ptr kept_;
};

} // namespace reeve::http_test
