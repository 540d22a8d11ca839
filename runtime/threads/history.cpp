#include "runtime/threads/history.hpp"

#include "runtime/agent/window.hpp"
#include "runtime/cache/definition_cache.hpp"
#include "runtime/records/keys.hpp"

#include <algorithm>

namespace reeve {
namespace {

constexpr std::uint64_t most_runs = 50;
constexpr std::size_t most_exchanges_of_run = 20;

/// Newest first, without those of deleted automations.
std::vector<scan_request> exchanges_of_runs(transaction& rows, const thread_id& thread,
                                            std::uint64_t last_entry) {
  std::vector<std::string> entries;
  for (auto number = last_entry; number > 0 && entries.size() < most_runs; --number)
    entries.push_back(keys::thread_entry(thread, number));
  rows.prefetch(entries);
  std::vector<scan_request> scans;
  for (const auto& key : entries)
    if (const auto run = load<run_id>(rows, key); run && find_automation(rows, run->automation))
      scans.push_back({key_range::with_prefix(keys::part(*run, keys::run_part::exchange)),
                       most_exchanges_of_run, true});
  rows.prefetch(scans);
  return scans;
}

} // namespace

std::string exchange_key(const run_id& run, instant asked_at, std::string_view step) {
  auto key = keys::part(run, keys::run_part::exchange);
  append_number(key, asked_at.time_since_epoch().count());
  return key.append(step);
}

std::vector<chat_message> recent_history(transaction& rows, const thread_id& thread,
                                         std::uint64_t last_entry, std::size_t bytes) {
  std::vector<chat_message> history;
  std::size_t used = 0;
  for (const auto& scan : exchanges_of_runs(rows, thread, last_entry)) {
    for (const auto& [key, value] : rows.scan(scan)) {
      // A scan does not show the answer that this very decision has stored.
      const auto& written = rows.batch().rows;
      const auto said =
          decode<exchange_record>(written.contains(key) ? written.at(key).value.value() : value);
      if (!said.answered_at || said.answer.empty())
        continue;
      used += said.prompt.size() + said.answer.size();
      if (used > bytes && !history.empty())
        return history;
      const auto share = used > bytes ? bytes / 2 : bytes;
      history.insert(
          history.begin(),
          {{.role = "user", .text = cut_for_model(said.prompt, share), .files = said.files},
           {"assistant", cut_for_model(said.answer, share)}});
    }
  }
  return history;
}

} // namespace reeve
