#include "storage/postgres_format.hpp"

#include "storage/store.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

static_assert(store_version == 2, "change the check on reeve.nodes, here and in the schema");

/// A node reads the store's format only when it starts, so an older node that was frozen or cut off
/// would join again. This script makes the database refuse such a node's lease.
constexpr const char* to_format_2 = R"(
  delete from reeve.nodes;
  alter table reeve.nodes add column if not exists format bigint not null check (format = 2);
  alter table reeve.nodes add column if not exists carried bytea;
  update reeve.about set version = 2)";

bool is_earlier(postgres::connection& line) {
  return line.run("select version from reeve.about").number(0, 0) < store_version;
}

} // namespace

std::optional<fault> raise_format(postgres::connection& line, const std::string& own_node) {
  if (!is_earlier(line))
    return std::nullopt;
  line.run_script("lock table reeve.nodes");
  if (!is_earlier(line))
    return std::nullopt;
  const auto others = line.run(
      "select id, version from reeve.nodes where id <> $1 and expires_at > clock_timestamp()",
      {own_node});
  if (others.size() > 0)
    return fault{fmt::format("the node {} runs Reeve {}, which cannot read what this release "
                             "stores; stop every node, and then start them with this one. A node "
                             "that was killed counts as running for 6 s",
                             others.text(0, 0), others.text(0, 1))};
  line.run_script(to_format_2);
  return std::nullopt;
}

} // namespace reeve
