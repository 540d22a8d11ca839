#pragma once

#include "storage/store.hpp"

#include <condition_variable>
#include <memory>
#include <mutex>

struct pg_conn;
struct pg_result;

/// A thin wrapper around libpq, for statements with binary arguments and results.
namespace reeve::postgres {

/// The arguments' bytes. The statement says their types.
using arguments = std::initializer_list<std::string_view>;

std::string bigint(std::int64_t number);
std::string bigint(instant time);

/// Builds an argument of type `bytea[]` or `bigint[]`.
class array {
public:
  enum element : std::uint32_t { of_bytes = 17, of_bigints = 20 };

  explicit array(element type);
  void add(std::string_view bytes);
  operator std::string_view() const { return bytes_; }

private:
  std::string bytes_;
  std::uint32_t count_ = 0;
};

class table {
public:
  explicit table(pg_result* owned);

  [[nodiscard]] int size() const;
  [[nodiscard]] bool is_null(int row, int column) const;
  /// Null reads as empty.
  [[nodiscard]] std::string_view bytes(int row, int column) const;
  [[nodiscard]] std::string text(int row, int column) const;
  /// For a `bigint` or a `boolean`.
  [[nodiscard]] std::uint64_t number(int row, int column) const;
  [[nodiscard]] instant time(int row, int column) const;

private:
  std::unique_ptr<pg_result, void (*)(pg_result*)> result_;
};

/// Connects when it is first used, and again after a loss. For one thread at a time. Every method
/// blocks, and throws `store_failure`, at the latest some seconds after the server fell silent.
///
/// A pooler may lend the same session to other clients between two transactions. Behind one,
/// nothing is therefore set or prepared for longer than a transaction.
class connection {
public:
  /// It keeps trying to connect for `patience`, so that a restart of the server fails little.
  connection(std::string url, duration patience) : url_(std::move(url)), patience_(patience) {}

  /// Runs one statement, which commits by itself. `sql` must last as long as the program, since its
  /// address identifies the prepared statement. A failure leaves the outcome unknown.
  table run(const char* sql, arguments given = {});
  /// Several statements as one transaction, unless they begin their own.
  void run_script(const std::string& sql);

private:
  void ensure_open();
  void open();
  table run_through_pooler(const char* sql, arguments given);
  table checked(pg_result* result);

  std::string url_;
  duration patience_;
  std::unique_ptr<pg_conn, void (*)(pg_conn*)> line_{nullptr, nullptr};
  std::map<const char*, std::string> prepared_;
  std::string local_settings_; ///< Empty unless the connection leads to a pooler.
};

/// A connection for each thread that reads at the same time, up to `most`. Further threads wait, so
/// one that has borrowed a connection must not ask for another. Safe on any thread.
class pool {
public:
  struct closer {
    pool* lender = nullptr;
    void operator()(connection* line) const;
  };
  using loan = std::unique_ptr<connection, closer>;

  pool(std::string url, duration patience, std::size_t most)
      : url_(std::move(url)), patience_(patience), places_(most) {}

  /// Runs a statement, and retries it once after a failure, so it must be safe to repeat.
  table read(const char* sql, arguments given);

  /// For a transaction. A connection that is not given back closes, which rolls that back.
  loan borrow();
  void give_back(loan line);

private:
  void free_place();

  std::string url_;
  duration patience_;
  std::size_t places_; ///< How many more may be lent.
  std::condition_variable has_place_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<connection>> free_;
};

} // namespace reeve::postgres
