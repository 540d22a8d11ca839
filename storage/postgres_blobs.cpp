#include "storage/postgres_blobs.hpp"

#include "runtime/base/limits.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <set>

namespace reeve {
namespace {

using postgres::array;

constexpr std::size_t chunk_bytes = limits::megabyte / 4;
constexpr std::size_t bytes_per_read = 4 * chunk_bytes;

std::string unsigned_bigint(std::uint64_t number) {
  return postgres::bigint(static_cast<std::int64_t>(number));
}

/// One transaction, which ends with its connection unless it is kept.
class chunked_draft final : public blob_draft {
public:
  explicit chunked_draft(postgres::pool& lines) : lines_(&lines), line_(lines.borrow()) {
    line_->run_script("begin");
    number_ = line_->run("select nextval('reeve.blob_numbers')").text(0, 0);
  }

  void append(std::string_view bytes) override {
    for (std::size_t done = 0; done < bytes.size(); done += chunk_bytes) {
      const auto chunk = bytes.substr(done, chunk_bytes);
      write("insert into reeve.blob_chunks values ($1, $2, $3)",
            {number_, unsigned_bigint(size_), chunk});
      size_ += chunk.size();
    }
  }

  void keep(const blob_id& name) override {
    // If the connection was reopened meanwhile, the chunks are gone, and the savepoint fails.
    const auto added = write("insert into reeve.blobs select $1, $2, $3 where exists (select from "
                             "reeve.blob_chunks where number = $3) on conflict do nothing "
                             "returning true",
                             {name.digest, unsigned_bigint(name.size), number_});
    line_->run_script(added.size() > 0 ? "savepoint whole; commit" : "savepoint whole; rollback");
    lines_->give_back(std::move(line_));
  }

private:
  postgres::table write(const char* sql, postgres::arguments given) {
    try {
      return line_->run(sql, given);
    } catch (const disk_full&) {
      fail_for_lack_of_room();
    }
  }

  postgres::pool* lines_;
  postgres::pool::loan line_;
  std::string number_;
  std::uint64_t size_ = 0;
};

/// `select` runs a statement.
void read_chunks(const auto& select, const blob_id& blob, std::uint64_t offset, std::size_t length,
                 std::string& into) {
  for (const auto end = offset + length; offset < end;) {
    const postgres::table chunks = select(
        "select start, bytes from reeve.blob_chunks where number = (select number from "
        "reeve.blobs where digest = $1) and start > $2::bigint - $4::bigint and "
        "start < $3 order by start",
        postgres::arguments{blob.digest, unsigned_bigint(offset),
                            unsigned_bigint(std::min<std::uint64_t>(end, offset + bytes_per_read)),
                            unsigned_bigint(chunk_bytes)});
    const auto before = offset;
    for (int index = 0; index < chunks.size(); ++index) {
      const auto start = chunks.number(index, 0);
      const auto bytes = chunks.bytes(index, 1);
      if (start > offset || start + bytes.size() <= offset)
        continue;
      const auto part = bytes.substr(offset - start, end - offset);
      into += part;
      offset += part.size();
    }
    if (offset == before)
      fail_to_read(blob, offset == 0 ? "is missing" : "is damaged");
  }
}

array array_of(std::span<const std::string> digests) {
  array all{array::of_bytes};
  for (const auto& digest : digests)
    all.add(digest);
  return all;
}

std::vector<blob_id> blobs_in(const postgres::table& found) {
  std::vector<blob_id> blobs;
  blobs.reserve(found.size());
  for (int index = 0; index < found.size(); ++index)
    blobs.push_back({found.text(index, 0), found.number(index, 1)});
  return blobs;
}

std::vector<blob_use> to_uses(const postgres::table& found) {
  std::vector<blob_use> uses;
  uses.reserve(found.size());
  for (int index = 0; index < found.size(); ++index)
    uses.push_back(
        {found.text(index, 0), found.text(index, 1), found.time(index, 2), found.number(index, 3)});
  return uses;
}

} // namespace

use_columns::use_columns(const net_change& net) {
  for (const auto& [key, change] : net.rows)
    for (const auto& blob : std::set<blob_id>{change->blobs.begin(), change->blobs.end()}) {
      keys.add(key);
      digests.add(blob.digest);
      expiries.add(postgres::bigint(change->expires_at));
    }
}

void dump_blobs(postgres::connection& snapshot, const blob_visitor& visit) {
  const auto select = std::bind_front(&postgres::connection::run, &snapshot);
  for (std::string after;;) {
    const auto page = blobs_in(
        snapshot.run("select digest, size from reeve.blobs b where digest > $1 and (select true "
                     "from reeve.blob_uses u where u.digest = b.digest limit 1) "
                     "order by digest limit 1000",
                     {after}));
    if (page.empty())
      return;
    for (const auto& blob : page)
      visit(blob, [&](std::uint64_t offset, std::size_t length, std::string& into) {
        read_chunks(select, blob, offset, length, into);
      });
    after = page.back().digest;
  }
}

blob_pin postgres_blobs::pin(std::span<const std::string> digests) {
  return pins_.add(array_of(digests));
}

std::vector<blob_id> postgres_blobs::lacking(std::span<const blob_id> blobs) {
  if (blobs.empty())
    return {};
  array digests{array::of_bytes};
  for (const auto& blob : blobs)
    digests.add(blob.digest);
  // The lock waits for a sweep that is removing one of them, and has not seen the caller's pin.
  const auto found = blobs_in(lines_.read(
      "select digest, size from reeve.blobs where digest = any($1) for key share", {digests}));
  const std::set<blob_id> stored{found.begin(), found.end()};
  std::vector<blob_id> absent;
  std::ranges::copy_if(blobs, std::back_inserter(absent),
                       [&](const blob_id& blob) { return !stored.contains(blob); });
  return absent;
}

std::unique_ptr<blob_draft> postgres_blobs::draft() {
  return std::make_unique<chunked_draft>(lines_);
}

void postgres_blobs::read(const blob_id& blob, std::uint64_t offset, std::size_t length,
                          std::string& into) {
  read_chunks(std::bind_front(&postgres::pool::read, &lines_), blob, offset, length, into);
}

std::vector<blob_id> postgres_blobs::list(const std::string& after, std::size_t most) {
  return blobs_in(
      lines_.read("select digest, size from reeve.blobs where digest > $1 order by digest limit $2",
                  {after, unsigned_bigint(most)}));
}

std::vector<blob_use> postgres_blobs::uses_in(const key_range& rows, std::size_t enough) {
  return to_uses(
      lines_.read("select key, digest, expires_at, stamp from reeve.blob_uses where key >= $1 and "
                  "key < $2 order by key fetch first ($3::bigint) rows with ties",
                  {rows.first, rows.end, unsigned_bigint(enough)}));
}

std::vector<blob_use> postgres_blobs::uses_of(std::span<const std::string> digests,
                                              std::size_t most_of_each) {
  if (digests.empty())
    return {};
  return to_uses(lines_.read("select found.* from unnest($1::bytea[]) one (digest), lateral "
                             "(select key, digest, expires_at, stamp from reeve.blob_uses u where "
                             "u.digest = one.digest limit $2) found",
                             {array_of(digests), unsigned_bigint(most_of_each)}));
}

void postgres_blobs::forget(std::span<const blob_use> uses) {
  array keys{array::of_bytes};
  array digests{array::of_bytes};
  array stamps{array::of_bigints};
  for (const auto& use : uses) {
    keys.add(use.key);
    digests.add(use.digest);
    stamps.add(unsigned_bigint(use.stamp));
  }
  // It waits for no commit, so it cannot deadlock with one.
  lines_.read("delete from reeve.blob_uses where ctid = any(array(select found.ctid from "
              "unnest($1::bytea[], $2::bytea[], $3::bigint[]) one (key, digest, stamp), lateral "
              "(select ctid from reeve.blob_uses u where (u.key, u.digest, u.stamp) = (one.key, "
              "one.digest, one.stamp) for update skip locked) found))",
              {keys, digests, stamps});
}

std::vector<std::string> postgres_blobs::remove(std::span<const std::string> digests) {
  const auto found = lines_.read("select reeve.remove_blobs($1)", {array_of(digests)});
  std::vector<std::string> spared;
  spared.reserve(found.size());
  for (int index = 0; index < found.size(); ++index)
    spared.push_back(found.text(index, 0));
  return spared;
}

} // namespace reeve
