#include "storage/postgres_blobs.hpp"

#include "runtime/base/limits.hpp"

#include <algorithm>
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
  std::unique_ptr<postgres::connection> line_;
  std::string number_;
  std::uint64_t size_ = 0;
};

} // namespace

std::vector<blob_id> postgres_blobs::lacking(std::span<const blob_id> blobs) {
  array digests{array::of_bytes};
  for (const auto& blob : blobs)
    digests.add(blob.digest);
  const auto found =
      lines_.read("select digest from reeve.blobs where digest = any($1)", {digests});
  std::set<std::string_view> stored;
  for (int index = 0; index < found.size(); ++index)
    stored.insert(found.bytes(index, 0));
  std::vector<blob_id> absent;
  for (const auto& blob : blobs)
    if (!stored.contains(blob.digest))
      absent.push_back(blob);
  return absent;
}

std::unique_ptr<blob_draft> postgres_blobs::draft() {
  return std::make_unique<chunked_draft>(lines_);
}

void postgres_blobs::read(const blob_id& blob, std::uint64_t offset, std::size_t length,
                          std::string& into) {
  for (const auto end = offset + length; offset < end;) {
    const auto chunks =
        lines_.read("select start, bytes from reeve.blob_chunks where number = (select number from "
                    "reeve.blobs where digest = $1) and start > $2::bigint - $4::bigint and "
                    "start < $3 order by start",
                    {blob.digest, unsigned_bigint(offset),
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
      fail_to_read(blob, lacking({&blob, 1}).empty() ? "is damaged" : "is missing");
  }
}

} // namespace reeve
