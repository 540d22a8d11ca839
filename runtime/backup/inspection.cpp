#include "runtime/backup/inspection.hpp"

#include "runtime/backup/references.hpp"
#include "runtime/backup/row_reading.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/base/text.hpp"
#include "runtime/events/announcing.hpp"
#include "runtime/records/dispatch.hpp"
#include "runtime/records/listing.hpp"
#include "runtime/records/watcher.hpp"

#include <fmt/core.h>

#include "runtime/kernel/timers.hpp"
#include <set>

namespace reeve {
namespace {

using keys::family;
using keys::run_part;
using holder = references::holder;
using need = references::need;

constexpr std::size_t most_named_problems = 50;
constexpr std::size_t longest_named_key = 120;
/// Where the id begins in an index key: after shard, family, subject, status, scope and owner.
constexpr std::size_t listed_id_offset = 13;

need of(const run_id& run, const char* lack) {
  return {holder::run, run, lack};
}
need of(automation_id automation, const char* lack) {
  return {holder::automation, {{}, automation}, lack};
}
need of(workspace_id workspace, const char* lack) {
  return {holder::workspace, {{}, static_cast<automation_id>(workspace)}, lack};
}

automation_id owner_in(std::string_view key) {
  return static_cast<automation_id>(number_at(key, 2));
}

// References are matched by row keys and by the names that these functions make. No such name
// begins like a key, so the two cannot collide.

/// The name which says that some record expects this row of an index or of the name table.
std::string wanted(std::string_view key) {
  return "wanted " + std::string{key};
}
std::string alarm(timer_kind kind, automation_id automation, instant due) {
  return "alarm " + keys::timer({due, kind, {{}, automation}});
}

/// The rows that `relist` would put.
std::vector<std::string> listed_by(const std::function<void(transaction&)>& relist) {
  static const transaction::peek_function nothing_known;
  static const fetched_rows nothing_fetched;
  transaction rows{nothing_known, nothing_fetched};
  relist(rows);
  std::vector<std::string> listed;
  for (const auto& [key, change] : rows.batch().rows)
    if (change.value)
      listed.push_back(key);
  return listed;
}

} // namespace

class inspection::cross_check {
public:
  explicit cross_check(inspection_report& report) : report_(report) {}

  /// Records that a row exists even if it cannot be read, so that its damage is reported only once.
  void note_key(std::string_view key) {
    if (key.size() >= 2 &&
        (lifetime_of(key) != lifetime::expiring || keys::family_of(key) == family::dispatch))
      links_.provide(key);
  }

  void note_unreadable(std::string_view key) { unreadable_.emplace(key); }

  void take(std::string_view key, std::string_view value) {
    switch (keys::family_of(key)) {
    case family::workspace:
      ++report_.workspaces;
      return;
    case family::api_key:
      return links_.require(
          keys::member(keys::workspace_in(key), decode<api_key_record>(value).member),
          of(keys::workspace_in(key), "has an API key of a member who is missing"));
    case family::member:
    case family::resource:
      return need_workspace(keys::workspace_in(key));
    case family::automation_name:
      return links_.require(wanted(key) + std::string{value},
                            of(decode<automation_id>(value), "has a name that is not its own"));
    case family::automation:
      return take_automation(decode<automation_record>(value));
    case family::run:
      return take_run(decode<run_record>(value));
    case family::run_part:
      return take_part(key, value);
    case family::lasting_index:
    case family::passing_index:
      return take_listing(key);
    case family::thread:
      return threads_.push_back(run_in(key));
    case family::timer:
      return take_timer(decode<timer_record>(value));
    case family::activity:
      return need_alarm(timer_kind::tick, key, decode<activity_record>(value).next_tick);
    case family::watcher:
      return need_alarm(timer_kind::wake_watcher, key, decode<watcher_record>(value).next_check);
    case family::queue:
      return need_run({decode<instant>(value), owner_in(key)}, "is in a queue, but is missing");
    case family::dispatch:
      return take_dispatch(key, decode<dispatch_record>(value));
    case family::listener:
      return need_automation(static_cast<automation_id>(number_at(key, key.size() - 8)));
    case family::version:
    case family::trust:
    case family::concurrency_group:
    case family::burst:
    case family::check:
    case family::notebook:
    case family::poll:
      return need_automation(owner_in(key));
    default:
      return;
    }
  }

  void finish() {
    list_approvals();
    list_threads();
    links_.each_unmet([this](const need& unmet) {
      if (!is_excused(unmet))
        report_.add_problem(unmet.describe());
    });
  }

private:
  void need_workspace(workspace_id id) {
    links_.require(keys::workspace(id), of(id, "is missing, though it owns rows"));
  }
  void need_automation(automation_id id) {
    links_.require(keys::automation(id), of(id, "is missing, though it owns rows"));
  }
  void need_run(const run_id& id, const char* lack) { links_.require(keys::run(id), of(id, lack)); }

  void need_alarm(timer_kind kind, std::string_view key, instant due) {
    need_automation(owner_in(key));
    if (due != never)
      links_.require(alarm(kind, owner_in(key), due),
                     of(owner_in(key), "lacks the timer of its next tick or check"));
  }

  void need_listing(const need& why, const std::function<void(transaction&)>& relist) {
    for (const auto& key : listed_by(relist)) {
      links_.provide(wanted(key));
      links_.require(key, why);
    }
  }

  void take_automation(const automation_record& automation) {
    const auto id = automation.id;
    automations_[id] = {id, automation.workspace, automation.name, 0, automation.state};
    need_workspace(automation.workspace);
    links_.require(keys::home(home_of(id)), of(id, "lacks the count that keeps its id unique"));
    links_.require(keys::version(id, automation.version), of(id, "lacks its current version"));
    if (automation.name.empty() || automation.state == automation_state::deleted)
      return;
    ++report_.automations;
    const auto name = keys::automation_name(automation.workspace, automation.name);
    links_.provide(wanted(name) + encode(id));
    links_.require(name, of(id, "cannot be found by its name"));
    need_listing(of(id, "is missing from a list"),
                 [&](transaction& rows) { relist_automation(rows, automation); });
  }

  void take_run(const run_record& run) {
    const auto id = run.id;
    if (id.role() == run_role::work) {
      ++report_.runs;
      report_.unfinished_runs += has_ended(run.status) ? 0 : 1;
    }
    if (versions_in_use_.emplace(id.owner(), run.version).second) {
      need_automation(id.owner());
      links_.require(keys::version(id.owner(), run.version),
                     of(id, "lacks the version that it began with"));
    }
    links_.require(keys::part(id, run_part::payload), of(id, "lacks its payload"));
    need_listing(of(id, "is missing from a list"),
                 [&](transaction& rows) { relist_run(rows, run, std::nullopt, run.status); });
    if (run.timer_due != never)
      links_.require(keys::timer({run.timer_due, timer_kind::wake_run, id}),
                     of(id, "lacks the timer that wakes it"));
    for (const auto& at : run.cursors) {
      if (!at.step.address.empty())
        links_.require(keys::part(id, run_part::step, at.step.address),
                       of(id, "lacks the step that it is at"));
      if (at.step.phase == step_phase::awaiting_approval)
        links_.require(keys::approval({at.step.approval_stamp, id}),
                       of(id, "lacks the approval that it waits for"));
    }
  }

  void take_part(std::string_view key, std::string_view value) {
    need_run(run_in(key), "is missing, though parts of it are there");
    if (part_in(key) == run_part::approval)
      approvals_.emplace_back(approval_id{stamp_at(key, key.size() - 8), run_in(key)},
                              decode<approval_record>(value).decision.status);
  }

  void take_listing(std::string_view key) {
    using enum keys::index::subject;
    const auto subject = static_cast<keys::index::subject>(key[2]);
    const auto id = key.substr(std::min(listed_id_offset, key.size()));
    if (id.size() != (subject == approval ? to_bytes(approval_id{}) : to_bytes(run_id{})).size())
      throw unreadable_row{"its key is malformed"};
    const auto kind = subject == automation ? holder::automation
                      : subject == thread   ? holder::thread
                                            : holder::run;
    links_.require(wanted(key), subject == approval
                                    ? of(approval_id_from_bytes(id).run,
                                         "is listed with an approval that it does not have")
                                    : need{kind, run_id_from_bytes(id),
                                           "is in a list, but is missing or in another state"});
  }

  void take_timer(const timer_record& due) {
    if (due.kind == timer_kind::tick || due.kind == timer_kind::wake_watcher)
      links_.provide(alarm(due.kind, due.subject.automation, due.due));
    if (due.kind == timer_kind::dispatch_due && due.topic.size() >= keys::rest_offset)
      links_.require(due.topic,
                     of(keys::workspace_in(due.topic), "lacks an outgoing event that is due"));
  }

  void take_dispatch(std::string_view key, const dispatch_record& dispatch) {
    if (dispatch.status == dispatch_status::pending)
      links_.require(
          keys::timer(dispatch_due{std::string{key}, dispatch.next_attempt}.to_record({})),
          of(keys::workspace_in(key), "has an outgoing event that no timer will send"));
  }

  // These two run after all rows are read, since only the automation's row names its workspace.

  void list_approvals() {
    for (const auto& [id, status] : approvals_)
      if (const auto found = automations_.find(id.run.owner()); found != automations_.end())
        need_listing(of(id.run, "has an approval that is missing from a list"),
                     [&, id = id, status = status](transaction& rows) {
                       relist_approval(rows, found->second.workspace, id, std::nullopt, status);
                     });
  }

  void list_threads() {
    for (const auto& id : threads_) {
      need_automation(id.automation);
      if (const auto host = automations_.find(id.automation); host != automations_.end())
        need_listing({holder::thread, id, "is missing from a list"}, [&](transaction& rows) {
          relist_thread(rows, host->second, {id.stamp, id.automation}, true);
        });
    }
  }

  /// Whether a broken reference goes unreported. A deleted automation's rows are erased a few at a
  /// time, and an unreadable row has been reported already.
  [[nodiscard]] bool is_excused(const need& unmet) const {
    if (unmet.kind == holder::workspace)
      return false;
    const auto found = automations_.find(unmet.id.owner());
    return (found != automations_.end() && found->second.state == automation_state::deleted) ||
           unreadable_.contains(keys::automation(unmet.id.owner())) ||
           unreadable_.contains(keys::run(unmet.id));
  }

  inspection_report& report_;
  references links_;
  std::map<automation_id, automation_record> automations_;
  std::set<std::pair<automation_id, std::uint32_t>> versions_in_use_;
  std::set<std::string> unreadable_;
  std::deque<std::pair<approval_id, approval_status>> approvals_;
  std::deque<run_id> threads_;
};

void inspection_report::add_problem(std::string problem) {
  if (++problem_count <= most_named_problems)
    first_problems.push_back(std::move(problem));
}

inspection::inspection(const vault* sealer, instant taken_at)
    : sealer_(sealer), taken_at_(taken_at), links_(std::make_unique<cross_check>(report_)),
      blobs_(sealer, std::bind_front(&inspection::add_problem, this)) {}

inspection::~inspection() = default;

void inspection::take(std::string_view key, std::string_view value, instant expires_at) {
  ++report_.rows;
  links_->note_key(key);
  try {
    const auto found = read_thoroughly(key, value, sealer_, &report_.faults);
    report_.sealed_values += found.sealed_values;
    if (expires_at > taken_at_)
      blobs_.expect(key, found);
    links_->take(key, value);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& damage) {
    links_->note_unreadable(key);
    add_problem(key, damage.what());
  }
}

void inspection::take(const archive::entry& next) {
  if (const auto* row = std::get_if<archive::stored_row>(&next)) {
    take(row->key, row->value, row->expires_at);
  } else if (const auto* blob = std::get_if<archive::blob>(&next)) {
    ++report_.blobs;
    blobs_.begin({blob->digest, blob->size});
  } else if (const auto* piece = std::get_if<archive::blob_piece>(&next)) {
    blobs_.add(piece->bytes);
  }
}

void inspection::add_problem(std::string_view key, const std::string& problem) {
  report_.add_problem(fmt::format("row {}: {}", shorten(to_hex(key), longest_named_key), problem));
}

inspection_report inspection::finish() {
  links_->finish();
  blobs_.finish();
  return report_;
}

} // namespace reeve
