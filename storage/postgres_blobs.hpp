#pragma once

#include "storage/blob_store.hpp"
#include "storage/postgres_connection.hpp"

namespace reeve {

/// Blobs as chunks in the database. They travel on connections of their own, so that no commit
/// waits behind one. Throws `store_failure` if the database does not respond.
class postgres_blobs final : public blob_store {
public:
  postgres_blobs(const std::string& url, duration patience) : lines_(url, patience) {}

  std::vector<blob_id> lacking(std::span<const blob_id> blobs) override;
  std::unique_ptr<blob_draft> draft() override;
  void read(const blob_id& blob, std::uint64_t offset, std::size_t length,
            std::string& into) override;

private:
  postgres::pool lines_;
};

} // namespace reeve
