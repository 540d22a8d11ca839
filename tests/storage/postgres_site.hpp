#pragma once

#include "storage/postgres_store.hpp"

namespace reeve::test {

/// A new database, on a PostgreSQL server that the tests start once and that ends with them.
class postgres_site {
public:
  postgres_site();

  result<std::unique_ptr<store>> open(const std::string& key_name) const {
    return open_postgres_store(url, key_name);
  }
  void run(const std::string& sql) const;

  std::string url;
};

} // namespace reeve::test
