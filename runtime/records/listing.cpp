#include "runtime/records/listing.hpp"

namespace reeve {
namespace {

using keys::index;

void set_listed(transaction& rows, std::string key, bool listed) {
  if (listed)
    rows.put_bytes(std::move(key), std::string{record_format});
  else
    rows.erase(std::move(key));
}

template <class Status>
void relist(transaction& rows, index::subject subject, workspace_id workspace,
            automation_id automation, const std::string& id, std::optional<Status> before,
            std::optional<Status> after, bool is_listed = true) {
  if (before == after)
    return;
  const auto shard = shard_of(home_of(automation));
  const auto set_both = [&](const index& list, bool listed) {
    set_listed(rows, list.prefix(shard, workspace) + id, listed);
    // An automation's runs are already in order under their own keys.
    if (list.status || subject != index::subject::run)
      set_listed(rows, list.prefix(automation) + id, listed);
  };
  if (before)
    set_both(index::of(*before), false);
  if (after)
    set_both(index::of(*after), true);
  if (is_listed && (!before || !after))
    set_both(index{subject}, after.has_value());
}

} // namespace

void relist_run(transaction& rows, const run_record& run, std::optional<run_status> before,
                std::optional<run_status> after) {
  // Checks and replies are listed only so that a restart or a deletion finds those at work.
  const bool is_work = run.id.role() == run_role::work;
  for (auto* status : {&before, &after})
    if (!is_work && *status != run_status::running && *status != run_status::pending_cancel)
      status->reset();
  relist(rows, index::subject::run, run.workspace, run.id.automation, to_bytes(run.id), before,
         after, is_work);
}

void relist_approval(transaction& rows, workspace_id workspace, const approval_id& id,
                     std::optional<approval_status> before, std::optional<approval_status> after) {
  relist(rows, index::subject::approval, workspace, id.run.owner(), to_bytes(id), before, after);
}

void relist_automation(transaction& rows, const automation_record& automation) {
  const auto key_in = [&](const index& list) {
    return list.prefix(shard_of(home_of(automation.id)), automation.workspace) +
           to_bytes(run_id{automation.created_at, automation.id});
  };
  set_listed(rows, key_in({index::subject::automation}),
             automation.state != automation_state::deleted);
  set_listed(rows, key_in(index::of_enabled_automations()),
             automation.state == automation_state::active);
}

void relist_thread(transaction& rows, const automation_record& host, const thread_id& thread,
                   bool listed) {
  set_listed(
      rows,
      index::of_threads(!host.name.empty()).prefix(shard_of(home_of(host.id)), host.workspace) +
          to_bytes(thread.as_run()),
      listed);
}

void relist_listener(transaction& rows, const automation_record& automation,
                     std::string_view connector_before, std::string_view connector_after) {
  for (const auto& [connector, listens] :
       {std::pair{connector_before, false}, {connector_after, true}}) {
    if (connector.empty())
      continue;
    auto key = keys::listeners(shard_of(home_of(automation.id)), automation.workspace, connector);
    append_number(key, static_cast<std::uint64_t>(automation.id));
    set_listed(rows, std::move(key), listens);
  }
}

} // namespace reeve
