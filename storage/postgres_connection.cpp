#include "storage/postgres_connection.hpp"

#include "runtime/base/text.hpp"
#include "runtime/model/ids.hpp"

#include <boost/endian/conversion.hpp>
#include <libpq-fe.h>
#include <poll.h>

#include <thread>

namespace reeve::postgres {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t count_offset = 12;
constexpr int binary = 1;

/// Every statement is a walk along a primary key, whatever the statistics say. Commits are
/// synced whatever the server's default is, or a crash could lose acknowledged work.
constexpr const char* session_settings = R"(
  set client_min_messages = error;
  set default_transaction_isolation = 'read committed';
  set enable_seqscan = off;
  set enable_bitmapscan = off;
  set jit = off;
  set plan_cache_mode = force_generic_plan;
  set tcp_keepalives_idle = 10;
  set tcp_keepalives_interval = 5;
  select set_config('synchronous_commit', 'on', false)
    where current_setting('synchronous_commit') = 'off';
  select set_config(name, 'lz4', false) from pg_settings
    where name = 'default_toast_compression' and 'lz4' = any(enumvals))";

void append_word(std::string& bytes, std::uint32_t word) {
  const auto big = boost::endian::native_to_big(word);
  bytes.append(reinterpret_cast<const char*>(&big), sizeof big);
}

store_failure last_failure(const pg_conn* line) {
  const std::string_view message = PQerrorMessage(line);
  return store_failure{std::string{trim(message.substr(0, message.find('\n')))}};
}

/// The server sends data on an idle connection only when it is closing it.
bool was_closed(const pg_conn* line) {
  pollfd socket{PQsocket(line), POLLIN, 0};
  return PQstatus(line) != CONNECTION_OK || ::poll(&socket, 1, 0) > 0;
}

} // namespace

std::string bigint(std::int64_t number) {
  std::string bytes;
  append_number(bytes, static_cast<std::uint64_t>(number));
  return bytes;
}

std::string bigint(instant time) {
  return bigint(time.time_since_epoch().count());
}

array::array(element type) {
  // Dimensions, whether it has nulls, the elements' type, their count, and the first index.
  for (const std::uint32_t word : {1U, 0U, static_cast<std::uint32_t>(type), 0U, 1U})
    append_word(bytes_, word);
}

void array::add(std::string_view bytes) {
  append_word(bytes_, static_cast<std::uint32_t>(bytes.size()));
  bytes_ += bytes;
  boost::endian::store_big_u32(reinterpret_cast<unsigned char*>(&bytes_[count_offset]), ++count_);
}

table::table(pg_result* owned) : result_(owned, PQclear) {}

int table::size() const {
  return PQntuples(result_.get());
}

bool table::is_null(int row, int column) const {
  return PQgetisnull(result_.get(), row, column) != 0;
}

std::string_view table::bytes(int row, int column) const {
  return {PQgetvalue(result_.get(), row, column),
          static_cast<std::size_t>(PQgetlength(result_.get(), row, column))};
}

std::string table::text(int row, int column) const {
  return std::string{bytes(row, column)};
}

std::uint64_t table::number(int row, int column) const {
  std::uint64_t number = 0;
  for (const char byte : bytes(row, column))
    number = number << 8U | static_cast<std::uint8_t>(byte);
  return number;
}

instant table::time(int row, int column) const {
  return instant{duration{number(row, column)}};
}

void connection::open() {
  // What the URL says overrides these, since it comes last.
  constexpr std::array keys{"fallback_application_name",
                            "connect_timeout",
                            "keepalives_idle",
                            "keepalives_interval",
                            "tcp_user_timeout",
                            "dbname",
                            static_cast<const char*>(nullptr)};
  const std::array<const char*, keys.size()> values{"reeve", "3", "2", "1", "5000", url_.c_str()};
  // The error message of libpq is not used, because it could quote the password.
  if (!std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)>{
          PQconninfoParse(url_.c_str(), nullptr), PQconninfoFree})
    throw store_failure{
        "its URL cannot be read; percent-encode special characters in the password, "
        "and check the names of the parameters"};
  prepared_.clear();
  line_ = {PQconnectdbParams(keys.data(), values.data(), 1), PQfinish};
  if (PQstatus(line_.get()) != CONNECTION_OK)
    throw last_failure(line_.get());
  checked(PQexec(line_.get(), session_settings));
}

void connection::ensure_open() {
  if (line_ && !was_closed(line_.get()))
    return;
  for (const auto deadline = std::chrono::steady_clock::now() + patience_;;) {
    try {
      return open();
    } catch (const store_failure&) {
      if (std::chrono::steady_clock::now() >= deadline)
        throw;
    }
    std::this_thread::sleep_for(100ms);
  }
}

table connection::checked(pg_result* result) {
  table owned{result};
  const auto status = PQresultStatus(result);
  if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK)
    return owned;
  auto failure = last_failure(line_.get());
  // After a failover the same name may lead to another server.
  line_.reset();
  if (const char* state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
      state != nullptr && std::string_view{state} == "53100")
    throw disk_full{failure.what()};
  throw std::move(failure);
}

table connection::run(const char* sql, arguments given) {
  ensure_open();
  const auto [statement, is_new] = prepared_.try_emplace(sql, std::to_string(prepared_.size()));
  if (is_new)
    checked(PQprepare(line_.get(), statement->second.c_str(), sql, 0, nullptr));
  std::vector<const char*> values;
  std::vector<int> lengths;
  for (const auto bytes : given) {
    values.push_back(bytes.empty() ? "" : bytes.data());
    lengths.push_back(static_cast<int>(bytes.size()));
  }
  const std::vector formats(given.size(), binary);
  return checked(PQexecPrepared(line_.get(), statement->second.c_str(),
                                static_cast<int>(given.size()), values.data(), lengths.data(),
                                formats.data(), binary));
}

void connection::run_script(const std::string& sql) {
  ensure_open();
  checked(PQexec(line_.get(), sql.c_str()));
}

std::unique_ptr<connection> pool::borrow() {
  const std::lock_guard lock{mutex_};
  if (free_.empty())
    return std::make_unique<connection>(url_, patience_);
  auto line = std::move(free_.back());
  free_.pop_back();
  return line;
}

void pool::give_back(std::unique_ptr<connection> line) {
  const std::lock_guard lock{mutex_};
  free_.push_back(std::move(line));
}

table pool::read(const char* sql, arguments given) {
  auto line = borrow();
  const auto began = std::chrono::steady_clock::now();
  std::optional<table> found;
  try {
    found = line->run(sql, given);
  } catch (const store_failure&) {
    if (std::chrono::steady_clock::now() - began >= patience_)
      throw;
    found = line->run(sql, given);
  }
  give_back(std::move(line));
  return *std::move(found);
}

} // namespace reeve::postgres
