#include "runtime/pages/chat_history.hpp"

#include "runtime/api/run_values.hpp"
#include "runtime/automation/retrying.hpp"
#include "runtime/automation/thread_keys.hpp"
#include "runtime/base/file_value.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/rows/read_together.hpp"

#include <algorithm>

namespace reeve::pages {
namespace {

constexpr std::size_t turns_on_page = 30;
constexpr std::size_t most_files_in_reply = 100;

/// Those in the output that its run holds, and that hide nothing.
std::vector<stored_file> files_of_reply(row_source& rows, const run_id& run,
                                        std::span<const json::value* const> named) {
  std::vector<stored_file> files;
  for (const auto* value : named) {
    auto file = load<stored_file>(
        rows, keys::part(run, keys::run_part::file, text_member(*value, "file_id")));
    if (!file || file->contents.is_sealed ||
        std::ranges::count(files, file->id, &stored_file::id) > 0)
      continue;
    // The stored name may be one that the output hides.
    file->filename = text_member(*value, "filename");
    files.push_back(*std::move(file));
  }
  return files;
}

void add_reply(row_source& rows, const run_record& run, chat_turn& turn) {
  if (!has_ended(run.status))
    return;
  turn.state = run.status == run_status::succeeded ? reply_state::given : reply_state::failed;
  auto output = stored_output(rows, run);
  if (output.empty())
    return;
  if (output.size() <= limits::least_blob_bytes) {
    auto reply = stored_json(rows, output);
    if (const auto named = files_in(reply); named.size() <= most_files_in_reply) {
      turn.reply_files = files_of_reply(rows, run.id, named);
      turn.reply = std::move(reply);
      return;
    }
  }
  turn.long_reply = std::move(output);
}

/// None if retention has just erased the run.
std::optional<chat_turn> read_turn(row_source& rows, const run_id& first) {
  auto payload = load<payload_record>(rows, keys::part(first, keys::run_part::payload));
  const auto run = load<run_record>(rows, keys::run(last_in_chain(rows, first)));
  if (!payload || !run)
    return std::nullopt;
  const auto message = parse_stored(rows, payload->body);
  chat_turn turn{first.stamp, std::string{text_member(message, "text")}, std::move(payload->files)};
  add_reply(rows, *run, turn);
  return turn;
}

} // namespace

chat_history read_chat(row_source& rows, automation_id automation, std::string_view visitor,
                       const chat_span& span) {
  const auto name = thread_key_of_visitor(visitor);
  const auto key_at = [&](instant stamp) { return keys::chat_run({stamp, automation}, name); };
  auto found =
      rows.scan({{key_at(span.from.value_or(instant{})), key_at(span.before.value_or(never))},
                 turns_on_page + 1,
                 !span.from});
  chat_history history{.has_earlier = !span.from && found.size() > turns_on_page};
  found.resize(std::min(found.size(), turns_on_page));
  std::ranges::sort(found, {}, &row::key);
  std::vector<std::optional<chat_turn>> turns(found.size());
  read_together(rows, found.size(), [&](row_source& batched, std::size_t index) {
    const auto stamp = stamp_at(found[index].key, keys::rest_offset + name.size());
    turns[index] = read_turn(batched, {stamp, automation});
  });
  for (auto& turn : turns)
    if (turn)
      history.turns.push_back(*std::move(turn));
  return history;
}

std::optional<chat_turn> find_turn(row_source& rows, const run_id& run, std::string_view visitor) {
  if (!rows.get(keys::chat_run(run, thread_key_of_visitor(visitor))))
    return std::nullopt;
  return read_turn(rows, run);
}

} // namespace reeve::pages
