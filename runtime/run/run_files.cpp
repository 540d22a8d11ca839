#include "runtime/run/run_files.hpp"

#include "runtime/base/file_value.hpp"
#include "runtime/base/work.hpp"
#include "runtime/run/step_endings.hpp"

#include <fmt/core.h>

#include <set>

namespace reeve {
namespace {

std::string key_of_held(const run_state& run, std::string_view id) {
  return keys::part(run.record.id, keys::run_part::file, id);
}

/// A file of such a payload may hold what is hidden in it.
bool is_in_withheld_payload(run_state& run, std::string_view id) {
  const auto& stimulus = run.stimulus();
  return run.memo.payload_is_withheld &&
         std::ranges::any_of(files_in(stimulus), [id](const json::value* file) {
           return text_member(*file, "file_id") == id;
         });
}

} // namespace

file_store files_of(context& ctx) {
  return {&ctx.rows, &ctx.node.sealer(), [&ctx](const new_blobs& made) {
            ctx.rows.add_blobs(made);
            return blob_pin{};
          }};
}

void hold_files(run_state& run, std::span<const stored_file> files) {
  for (const auto& file : files) {
    ++run.record.files;
    run.ctx.rows.put(key_of_held(run, file.id), file);
    run.ctx.rows.put_bytes(keys::file_holder(file.id, run.record.id), encoder{}.bytes);
  }
}

json::value hold_new_file(run_state& run, std::string filename, std::string content_type,
                          file_contents contents) {
  // A call's pin ends with this decision, and only a heavy one pins blobs until its commit.
  leave_light_tier();
  // The blobs that a decision makes are counted when the run is saved.
  if (contents.size > 0 && !run.ctx.rows.has_made(contents.blobs.pieces().front().blob))
    run.record.stored_bytes += contents.size;
  // A decision has no random source, but nobody can foresee what the master key makes of a text.
  const auto entropy = sha256(run.ctx.node.sealer().seal(
      fmt::format("file {} of {}", run.record.files, to_string(run.record.id))));
  const auto file = name_file(entropy.substr(0, file_id_entropy_bytes), std::move(filename),
                              std::move(content_type), std::move(contents));
  hold_files(run, {&file, 1});
  return to_value(file);
}

json::value make_file(const active_step& step, std::string filename, std::string content_type,
                      std::string_view bytes, bool is_hidden) {
  const bool seals = is_hidden || is_sensitive(step) || step.run.secrets.all().finds(bytes);
  file_writer writer{files_of(step.run.ctx), {seals}};
  writer.append(bytes);
  return hold_new_file(step.run, std::move(filename), std::move(content_type),
                       writer.finish().contents);
}

result<stored_file> file_with_id(run_state& run, std::string_view id, std::string_view what) {
  auto file = load<stored_file>(run.ctx.rows, key_of_held(run, id));
  if (!file)
    return fault{fmt::format("{} names a file that this run was not given and did not make, or a "
                             "hidden one of an admin's version",
                             what)};
  if (is_in_withheld_payload(run, file->id))
    return fault{fmt::format("{} is a file that came with hidden values to an earlier version, so "
                             "only a version that an admin saved may use it",
                             what)};
  return *std::move(file);
}

result<stored_file> find_file(run_state& run, const json::value& value, std::string_view what) {
  if (!is_file(value))
    return fault{fmt::format("{} must be a file, but it is {}", what, describe_type(value))};
  auto file = file_with_id(run, text_member(value, "file_id"), what);
  if (!file)
    return file;
  // An approver or a guardrail has gone by these.
  if (const auto own = to_value(*file);
      !same_json(own.at("size"), value.at("size")) || own.at("sha256") != value.at("sha256"))
    return fault{fmt::format("{} has a `size` or a `sha256` that is not its file's", what)};
  if (const auto name = text_member(value, "filename"); !name.empty())
    file->filename = name;
  if (const auto type = text_member(value, "content_type"); !type.empty())
    file->content_type = type;
  return file;
}

std::vector<stored_file> held_files_in(run_state& run, const json::value& value) {
  std::vector<stored_file> held;
  if (run.record.files == 0)
    return held;
  std::set<std::string> keys;
  for (const auto* file : files_in(value))
    keys.insert(key_of_held(run, text_member(*file, "file_id")));
  for (const auto& bytes : run.ctx.rows.get_all({keys.begin(), keys.end()}))
    if (bytes)
      held.push_back(decode<stored_file>(*bytes));
  std::erase_if(held,
                [&run](const stored_file& file) { return is_in_withheld_payload(run, file.id); });
  return held;
}

} // namespace reeve
