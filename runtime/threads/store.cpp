#include "runtime/threads/store.hpp"

#include "runtime/records/listing.hpp"

namespace reeve {

thread_record new_thread(transaction& rows, const automation_record& host, const thread_id& id,
                         std::string title, instant now) {
  relist_thread(rows, host, id, true);
  return {id, std::move(title), now};
}

void let_in(transaction& rows, thread_record& thread, const run_id& run, instant now) {
  rows.put(keys::thread_entry(thread.id, ++thread.entries), run);
  thread.last_run = run;
  if (run.automation == thread.id.automation)
    thread.last_own_work = run;
  thread.is_held = true;
  thread.archived = false;
  thread.updated_at = now;
}

std::optional<found_thread> find_thread(row_source& rows, workspace_id workspace,
                                        std::uint64_t reader, const thread_id& id) {
  auto host = find_automation(rows, id.automation);
  if (!host || host->workspace != workspace || !host->is_open_to(reader))
    return std::nullopt;
  auto record = load<thread_record>(rows, keys::thread(id));
  if (!record)
    return std::nullopt;
  return found_thread{*std::move(host), *std::move(record)};
}

} // namespace reeve
