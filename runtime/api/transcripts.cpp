#include "runtime/api/transcripts.hpp"

#include "runtime/api/entries.hpp"
#include "runtime/api/lists.hpp"
#include "runtime/api/run_values.hpp"
#include "runtime/base/object_writer.hpp"
#include "runtime/records/keys.hpp"
#include "runtime/rows/codec.hpp"
#include "runtime/rows/prefetched_rows.hpp"

#include <algorithm>

namespace reeve {
namespace {

using keys::run_part;

/// An output is stored once, with its step, and not in the entry.
bool shows_output(const transcript_entry& entry) {
  return entry.type == entries::step_finished::type || entry.type == entries::tool_result::type;
}

struct numbered_entry {
  std::uint64_t number = 0;
  instant time;
  transcript_entry entry;
};

/// Up to `limit` of the entries that follow `after`, as far as one scan finds them.
std::vector<numbered_entry> next_entries(row_source& rows, const run_id& run, std::uint64_t after,
                                         std::size_t limit) {
  constexpr std::size_t chunks_per_scan = 16;
  const key_range rest{keys::part(run, run_part::transcript, {}, after + 1),
                       key_range::with_prefix(keys::part(run, run_part::transcript)).end};
  std::vector<numbered_entry> found;
  for (const auto& [key, value] : rows.scan({rest, rows_at_once(chunks_per_scan)})) {
    auto chunk = decode<transcript_chunk>(value);
    auto number = number_at(key, key.size() - 8) - chunk.entries.size();
    for (auto& entry : chunk.entries)
      if (++number > after && found.size() < limit)
        found.push_back({number, chunk.time, std::move(entry)});
  }
  return found;
}

large_text view_entry(row_source& rows, const run_id& run, const numbered_entry& one,
                      const large_text& output, preview_size most) {
  auto fields = object_writer{}
                    .number("seq", one.number)
                    .time("time", one.time)
                    .text("type", one.entry.type)
                    .text_or_null("step", one.entry.step)
                    .merge(one.entry.details)
                    .finish();
  if (!shows_output(one.entry))
    return fields;
  streamed_text view;
  add_unclosed(view, std::move(fields));
  add_step_output(view, rows, run, one.entry.step, output, most);
  view.add("}");
  return std::move(view).join();
}

} // namespace

std::vector<shown_entry> read_transcript(row_source& rows, const run_record& run,
                                         std::uint64_t after, std::size_t limit,
                                         preview_size most) {
  std::vector<shown_entry> shown;
  std::size_t bytes = 0;
  while (after < run.entries && shown.size() < limit) {
    const auto found = next_entries(
        rows, run.id, after, std::min<std::uint64_t>(limit - shown.size(), run.entries - after));
    // The header counts more entries, so a sweep has erased the run's parts meanwhile.
    if (found.empty())
      return {};
    wanted_rows outputs{.enough_bytes = page_bytes};
    for (const auto& one : found)
      if (shows_output(one.entry))
        outputs.keys.push_back(keys::part(run.id, run_part::step, one.entry.step));
    prefetched_rows steps{rows, outputs};
    for (const auto& one : found) {
      const auto& entry = one.entry;
      large_text output;
      if (shows_output(entry)) {
        auto step = load<step_record>(steps, keys::part(run.id, run_part::step, entry.step));
        if (!step && !rows.get(keys::part(run.id, run_part::payload)))
          return {};
        output = step ? std::move(step->output) : large_text{};
      }
      shown.push_back(
          {one.number, entry.type, view_entry(rows, run.id, one, output, most), entry.step});
      // A preview is small, but the row that it was cut from may not be.
      bytes += std::max(shown.back().view.size(), output.row_size());
      if (bytes > page_bytes)
        return shown;
    }
    after = found.back().number;
  }
  return shown;
}

} // namespace reeve
