#include "storage/postgres_connection.hpp"

#include "runtime/base/text.hpp"
#include "runtime/model/ids.hpp"

#include <boost/endian/conversion.hpp>
#include <fmt/core.h>
#include <libpq-fe.h>
#include <poll.h>

#include <thread>
#include <utility>
#include <vector>

namespace reeve::postgres {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t count_offset = 12;
constexpr int binary = 1;

/// A pooler answers for the server with a process id of its own making.
constexpr const char* describe_server = R"(
  select pg_backend_pid(), current_setting('synchronous_commit') = 'off',
    exists (select from pg_settings
            where name = 'default_toast_compression' and 'lz4' = any(enumvals)))";

/// They let the server notice that a node's machine has gone.
constexpr const char* settings_of_own_session = R"(
  set default_transaction_isolation = 'read committed';
  set tcp_keepalives_idle = 10;
  set tcp_keepalives_interval = 5;)";

/// Gives a statement that makes Reeve's settings, for the session or only for its transaction.
///
/// Every statement is a walk along a primary key, whatever the statistics say. Commits are
/// synced whatever the server's default is, or a crash could lose acknowledged work.
std::string settings_for(const table& server, bool is_local) {
  std::vector<std::pair<std::string_view, std::string_view>> settings{
      {"client_min_messages", "error"},
      {"enable_seqscan", "off"},
      {"enable_bitmapscan", "off"},
      {"jit", "off"},
      {"plan_cache_mode", "force_generic_plan"}};
  if (server.bytes(0, 1) == "t")
    settings.emplace_back("synchronous_commit", "on");
  if (server.bytes(0, 2) == "t")
    settings.emplace_back("default_toast_compression", "lz4");
  std::string sql;
  for (const auto& [name, value] : settings)
    sql += fmt::format("{} set_config('{}', '{}', {})", sql.empty() ? "select" : ",", name, value,
                       is_local);
  return sql;
}

/// Arguments as libpq takes them.
struct parameters {
  explicit parameters(arguments given)
      : count(static_cast<int>(given.size())), formats(given.size(), binary) {
    for (const auto bytes : given) {
      values.push_back(bytes.empty() ? "" : bytes.data());
      lengths.push_back(static_cast<int>(bytes.size()));
    }
  }

  int count;
  std::vector<const char*> values;
  std::vector<int> lengths;
  std::vector<int> formats;
};

bool send(pg_conn* line, const char* sql, const parameters& given) {
  return PQsendQueryParams(line, sql, given.count, nullptr, given.values.data(),
                           given.lengths.data(), given.formats.data(), binary) != 0;
}

void append_word(std::string& bytes, std::uint32_t word) {
  const auto big = boost::endian::native_to_big(word);
  bytes.append(reinterpret_cast<const char*>(&big), sizeof big);
}

store_failure last_failure(const pg_conn* line) {
  const std::string_view message = PQerrorMessage(line);
  return store_failure{std::string{trim(message.substr(0, message.find('\n')))}};
}

/// libpq gives a line for each host that it has tried, and indents its hints.
store_failure failure_to_connect(const pg_conn* line) {
  std::string reasons;
  for (const auto reason : split(PQerrorMessage(line), '\n'))
    if (!reason.empty() && !reason.starts_with('\t'))
      reasons.append(reasons.empty() ? "" : "; ").append(reason);
  return store_failure{reasons};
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
                            "target_session_attrs",
                            "dbname",
                            static_cast<const char*>(nullptr)};
  const std::array<const char*, keys.size()> values{"reeve", "3",          "2",         "1",
                                                    "5000",  "read-write", url_.c_str()};
  // The error message of libpq is not used, because it could quote the password.
  if (!std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)>{
          PQconninfoParse(url_.c_str(), nullptr), PQconninfoFree})
    throw store_failure{
        "its URL cannot be read; percent-encode special characters in the password, "
        "and check the names of the parameters"};
  prepared_.clear();
  line_ = {PQconnectdbParams(keys.data(), values.data(), 1), PQfinish};
  if (PQstatus(line_.get()) != CONNECTION_OK)
    throw failure_to_connect(line_.get());
  const auto server = checked(PQexec(line_.get(), describe_server));
  const bool is_pooled = server.bytes(0, 0) != std::to_string(PQbackendPID(line_.get()));
  local_settings_ = is_pooled ? settings_for(server, true) : "";
  if (!is_pooled)
    checked(PQexec(line_.get(), (settings_of_own_session + settings_for(server, false)).c_str()));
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
  if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK || status == PGRES_PIPELINE_SYNC)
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
  if (!local_settings_.empty())
    return run_through_pooler(sql, given);
  const auto [statement, is_new] = prepared_.try_emplace(sql, std::to_string(prepared_.size()));
  if (is_new)
    checked(PQprepare(line_.get(), statement->second.c_str(), sql, 0, nullptr));
  const parameters passed{given};
  return checked(PQexecPrepared(line_.get(), statement->second.c_str(), passed.count,
                                passed.values.data(), passed.lengths.data(), passed.formats.data(),
                                binary));
}

/// The settings and the statement go out together, so they take one round trip.
table connection::run_through_pooler(const char* sql, arguments given) {
  auto* line = line_.get();
  const bool is_alone = PQtransactionStatus(line) == PQTRANS_IDLE;
  const parameters none{arguments{}};
  if (PQenterPipelineMode(line) == 0 ||
      (is_alone && !send(line, "begin isolation level read committed", none)) ||
      !send(line, local_settings_.c_str(), none) || !send(line, sql, parameters{given}) ||
      (is_alone && !send(line, "commit", none)) || PQpipelineSync(line) == 0)
    checked(nullptr);
  const auto next_result = [&] {
    auto found = checked(PQgetResult(line));
    PQclear(PQgetResult(line)); // A null ends each statement's results.
    return found;
  };
  if (is_alone)
    next_result();
  next_result();
  auto found = next_result();
  if (is_alone)
    next_result();
  checked(PQgetResult(line));
  PQexitPipelineMode(line);
  return found;
}

void connection::run_script(const std::string& sql) {
  ensure_open();
  // The script's transaction, if it begins one, takes these over.
  const bool needs_settings =
      !local_settings_.empty() && PQtransactionStatus(line_.get()) == PQTRANS_IDLE;
  const std::string settings = needs_settings ? "set transaction isolation level read committed; "
                                                "set local client_min_messages = error; "
                                              : "";
  checked(PQexec(line_.get(), (settings + sql).c_str()));
}

void pool::closer::operator()(connection* line) const {
  delete line;
  lender->free_place();
}

void pool::free_place() {
  const std::lock_guard lock{mutex_};
  ++places_;
  has_place_.notify_one();
}

pool::loan pool::borrow() {
  std::unique_lock lock{mutex_};
  has_place_.wait(lock, [this] { return places_ > 0; });
  if (free_.empty())
    free_.push_back(std::make_unique<connection>(url_, patience_));
  --places_;
  loan line{free_.back().release(), closer{this}};
  free_.pop_back();
  return line;
}

void pool::give_back(loan line) {
  {
    const std::lock_guard lock{mutex_};
    free_.emplace_back(line.release());
  }
  free_place();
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
