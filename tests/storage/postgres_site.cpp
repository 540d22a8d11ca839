#include "tests/storage/postgres_site.hpp"

#include "storage/postgres_connection.hpp"

#include <cstdio>

namespace reeve::test {
namespace {

/// The script serves until its standard input closes, which it also does if the tests crash.
class postgres_server {
public:
  postgres_server() {
    if (::mkdtemp(folder_.data()) == nullptr)
      throw std::runtime_error{"cannot make " + folder_};
    script_ =
        ::popen((REEVE_SOURCE_DIR "/tests/storage/serve_postgres.sh " + folder_).c_str(), "we");
  }
  postgres_server(const postgres_server&) = delete;
  postgres_server& operator=(const postgres_server&) = delete;
  ~postgres_server() { ::pclose(script_); }

  std::string new_database() {
    const auto name = fmt::format("test_{}", ++made_);
    postgres::connection{url_of("postgres"), std::chrono::seconds{60}}.run_script(
        "create database " + name);
    return url_of(name);
  }

private:
  [[nodiscard]] std::string url_of(const std::string& database) const {
    return fmt::format("postgres://reeve@/{}?host={}", database, folder_);
  }

  /// Not under TMPDIR, whose path may be too long for a socket or closed to the server's user.
  std::string folder_ = "/tmp/reeve-postgres-XXXXXX";
  std::FILE* script_ = nullptr;
  int made_ = 0;
};

} // namespace

postgres_site::postgres_site() {
  static postgres_server server;
  url = server.new_database();
}

void postgres_site::run(const std::string& sql) const {
  postgres::connection{url, {}}.run_script(sql);
}

} // namespace reeve::test
