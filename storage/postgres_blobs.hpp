#pragma once

#include "storage/blob_store.hpp"
#include "storage/net_change.hpp"
#include "storage/postgres_connection.hpp"
#include "storage/postgres_pins.hpp"

namespace reeve {

/// The uses of a commit's rows, as the arguments of `reeve.use_blobs`.
struct use_columns {
  explicit use_columns(const net_change& net);

  postgres::array keys{postgres::array::of_bytes};
  postgres::array digests{postgres::array::of_bytes};
  postgres::array expiries{postgres::array::of_bigints};
};

/// Visits the blobs that have a use. In a snapshot, they stay whatever any node's sweep removes.
void dump_blobs(postgres::connection& snapshot, const blob_visitor& visit);

/// Blobs as chunks in the database. They travel on connections of their own, so that no commit
/// waits behind one. Throws `store_failure` if the database does not respond.
class postgres_blobs final : public blob_store {
public:
  postgres_blobs(const std::string& url, duration patience)
      : lines_(url, patience, most_connections) {}

  blob_pin pin(std::span<const std::string> digests) override;
  std::vector<blob_id> lacking(std::span<const blob_id> blobs) override;
  std::unique_ptr<blob_draft> draft() override;
  void read(const blob_id& blob, std::uint64_t offset, std::size_t length,
            std::string& into) override;
  std::vector<blob_id> list(const std::string& after, std::size_t most) override;
  std::vector<blob_use> uses_in(const key_range& rows, std::size_t enough) override;
  std::vector<blob_use> uses_of(std::span<const std::string> digests,
                                std::size_t most_of_each) override;
  void forget(std::span<const blob_use> uses) override;
  std::vector<std::string> remove(std::span<const std::string> digests) override;

private:
  static constexpr std::size_t most_connections = 3;

  postgres::pool lines_;
  postgres_pins pins_{lines_};
};

} // namespace reeve
