#include "storage/postgres_leases.hpp"

#include "runtime/rows/codec.hpp"
#include "storage/postgres_format.hpp"
#include "storage/store.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

using postgres::bigint;

std::string lease_microseconds() {
  return bigint(lease_time.count());
}

std::string_view boolean(bool value) {
  return {value ? "\1" : "\0", 1};
}

std::vector<shard_epoch> epochs_in(std::string_view bytes) {
  return bytes.empty() ? std::vector<shard_epoch>{} : decode<std::vector<shard_epoch>>(bytes);
}

std::optional<fault> misfit(const cluster_member& self, const cluster_member& other) {
  if (self.address.empty() || other.address.empty())
    return fault{fmt::format("the node {} is using this store, and a second one needs "
                             "--cluster-listen, --cluster-certs and --files on both",
                             other.id)};
  if (self.authority != other.authority)
    return fault{fmt::format("this node's certificate is from another authority than that of the "
                             "node {}; copy that node's --cluster-certs folder",
                             other.id)};
  return std::nullopt;
}

} // namespace

std::string postgres_leases::files_mark(const std::string& proposed) {
  return line_
      .run("update reeve.about set files_mark = coalesce(files_mark, nullif($1, '')) returning "
           "files_mark",
           {proposed})
      .text(0, 0);
}

std::optional<fault> postgres_leases::join(const cluster_member& self) {
  // The lock makes two nodes that start at once see each other.
  line_.run_script("begin; set local idle_in_transaction_session_timeout = '5s'; "
                   "select pg_advisory_xact_lock(hashtext('reeve'))");
  if (auto wrong = raise_format(line_, self.id)) {
    line_.run_script("rollback");
    return wrong;
  }
  put_out_expired();
  for (const auto& other : look().members)
    if (auto wrong = other.id == self.id ? std::nullopt : misfit(self, other)) {
      line_.run_script("rollback");
      return wrong;
    }
  line_.run("delete from reeve.nodes where id = $1", {self.id});
  rejoin(self);
  line_.run_script("commit");
  return std::nullopt;
}

void postgres_leases::rejoin(const cluster_member& self) {
  line_.run(
      "insert into reeve.nodes (id, process, address, url, version, authority, started_at, "
      "draining, expires_at, format) values ($1, $2, $3, $4, $5, $6, $7, $8, "
      "clock_timestamp() + $9::bigint * interval '1 microsecond', $10) on conflict do nothing",
      {self.id, self.process, self.address, self.url, self.version, self.authority,
       bigint(self.started_at), boolean(self.draining), lease_microseconds(),
       bigint(store_version)});
}

void postgres_leases::leave(const cluster_member& self) {
  line_.run("delete from reeve.nodes where id = $1 and process = $2", {self.id, self.process});
}

bool postgres_leases::renew(const cluster_member& self) {
  const auto renewed =
      line_.run("update reeve.nodes set expires_at = clock_timestamp() + $3::bigint * interval "
                "'1 microsecond' where id = $1 and process = $2 returning true",
                {self.id, self.process, lease_microseconds()});
  put_out_expired();
  return renewed.size() == 1;
}

void postgres_leases::put_out_expired() {
  // While the database was down nobody could renew.
  line_.run("delete from reeve.nodes where id = any(array(select id from reeve.nodes where "
            "greatest(expires_at, pg_postmaster_start_time() + $1::bigint * interval "
            "'1 microsecond') < clock_timestamp() for update skip locked))",
            {lease_microseconds()});
}

membership postgres_leases::look() {
  membership seen;
  const auto nodes = line_.run("select id, process, address, url, version, authority, started_at, "
                               "draining, carried from reeve.nodes order by id collate \"C\"");
  for (int at = 0; at < nodes.size(); ++at)
    seen.members.push_back({nodes.text(at, 0), nodes.text(at, 1), nodes.text(at, 2),
                            nodes.text(at, 3), nodes.text(at, 4), nodes.text(at, 5),
                            nodes.time(at, 6), nodes.number(at, 7) != 0,
                            epochs_in(nodes.bytes(at, 8))});
  const auto shards = line_.run("select shard, owner, epoch, directory_version from reeve.shards");
  for (int at = 0; at < shards.size(); ++at)
    seen.shards.at(shards.number(at, 0)) = {shards.text(at, 1), shards.number(at, 2),
                                            shards.number(at, 3)};
  return seen;
}

bool postgres_leases::take(const cluster_member& self, std::size_t count) {
  // A shard that a last commit still has locked is left for the next round.
  const auto taken = line_.run(
      "update reeve.shards set owner = $1, epoch = epoch + 1 where shard = any(array(select "
      "shard from reeve.shards where owner is null order by shard limit $3 for update skip "
      "locked)) and exists (select from reeve.nodes where id = $1 and process = $2) returning true",
      {self.id, self.process, bigint(static_cast<std::int64_t>(count))});
  return taken.size() > 0;
}

void postgres_leases::release(const cluster_member& self, std::span<const shard_id> shards) {
  postgres::array numbers{postgres::array::of_bigints};
  for (const auto shard : shards)
    numbers.add(bigint(shard));
  line_.run("update reeve.shards set owner = null where owner = $1 and shard = any($3) and "
            "exists (select from reeve.nodes where id = $1 and process = $2)",
            {self.id, self.process, numbers});
}

void postgres_leases::set_draining(const std::string& id, bool draining) {
  line_.run("update reeve.nodes set draining = $2 where id = $1", {id, boolean(draining)});
}

void postgres_leases::set_carried(const cluster_member& self,
                                  const std::vector<shard_epoch>& epochs) {
  line_.run("update reeve.nodes set carried = $3 where id = $1 and process = $2",
            {self.id, self.process, encode(epochs)});
}

} // namespace reeve
