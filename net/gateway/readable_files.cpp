#include "net/gateway/readable_files.hpp"

#include "net/gateway/uploaded_bodies.hpp"
#include "runtime/api/lookups.hpp"
#include "runtime/base/file_value.hpp"
#include "runtime/base/text.hpp"
#include "runtime/policy/credential_fields.hpp"
#include "runtime/records/keys.hpp"
#include "runtime/rows/codec.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace reeve::api {
namespace {

constexpr std::size_t longest_file_id = 100;

std::optional<stored_file> find_upload(const api_call& call, std::string_view id) {
  auto upload =
      load<upload_record>(call.rows(), keys::upload(call.workspace(), call.caller->number, id));
  if (!upload || upload->expires_at <= call.core().now())
    return std::nullopt;
  return std::move(upload->file);
}

std::optional<stored_file> find_in_runs(const api_call& call, std::string_view id) {
  auto& rows = call.rows();
  merged_scan holders{.limit = 16};
  for (shard_id shard = 0; shard < shard_count; ++shard)
    holders.prefixes.push_back(keys::file_holders(shard, id));
  for (auto page = rows.scan_merged(holders); !page.empty(); page = rows.scan_merged(holders)) {
    for (const auto& holder : page)
      if (const auto run = look_up_run(rows, *call.caller, run_id_from_bytes(holder.key)))
        return load<stored_file>(rows, keys::part(run->id, keys::run_part::file, id));
    holders.first = page.back().key + '\0';
  }
  return std::nullopt;
}

/// What would be masked in a value: a secret that is newer than the file, or a credential that its
/// name gives away. A file is never altered.
bool is_text_with_secret(const api_call& call, const file_contents& file) {
  const auto files = files_of(call);
  const auto start = file.size > 0 ? files.read_piece(file, 0) : "";
  if (start.find('\0') != std::string::npos)
    return false;
  std::vector<std::string> found;
  const auto parsed = parse_json(start);
  if (find_credentials(parsed ? *parsed : json::value(to_valid_utf8(start)), found))
    return true;
  const auto secrets = call.home()->secrets();
  return !secrets->empty() && files.holds_secret(file, [&secrets](std::string_view bytes) {
    return secrets->finds(bytes);
  });
}

} // namespace

std::optional<stored_file> find_readable_file(const api_call& call, std::string_view id) {
  auto file = id.size() <= longest_file_id ? find_in_runs(call, id) : std::nullopt;
  if (!file || file->contents.is_sealed)
    return std::nullopt;
  if (!call.caller->is_admin() && is_text_with_secret(call, file->contents))
    refuse(403, "This file holds a secret or a credential, so only an admin may have it.");
  return file;
}

std::vector<stored_file> find_given_files(const api_call& call, const json::value& value,
                                          std::span<const stored_file> known) {
  std::vector<stored_file> given;
  std::set<std::string_view> seen;
  for (const auto* named : files_in(value)) {
    const auto id = text_member(*named, "file_id").substr(0, longest_file_id);
    if (!seen.insert(id).second)
      continue;
    const auto own = std::ranges::find(known, id, &stored_file::id);
    auto file = own != known.end() ? *own : find_upload(call, id);
    if (!file)
      file = find_readable_file(call, id);
    if (!file)
      refuse(422, fmt::format("There is no file {} that you may use. An upload lasts a day; make "
                              "another with `POST /v1/files`.",
                              to_valid_utf8(id)));
    given.push_back(*std::move(file));
  }
  return given;
}

} // namespace reeve::api
