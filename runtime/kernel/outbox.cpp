#include "runtime/kernel/outbox.hpp"

#include "runtime/kernel/messages.hpp"
#include "runtime/records/keys.hpp"
#include "runtime/rows/codec.hpp"

/// Outbox messages as they are stored, in both directions. docs/storage.md has the layout.
namespace reeve {
namespace {

outbox_record row_of(outbox_kind which, const correlation& about,
                     std::optional<thread_id> thread = std::nullopt) {
  return {.kind = which,
          .workspace = about.workspace,
          .run = about.run,
          .number = about.number,
          .automation = about.automation,
          .thread = thread};
}

correlation correlation_in(const outbox_record& row) {
  return {row.workspace, row.run, row.number, row.automation};
}

template <class Field>
const Field& required_field(const std::optional<Field>& field) {
  if (!field)
    throw unreadable_row{"a stored outbox message lacks a field"};
  return *field;
}

/// A ledger's replies and a thread's share their stored kinds, and only a thread's name a thread.
message outbox_message_in(const outbox_record& row) {
  const auto about = correlation_in(row);
  const ledger_id ledger{row.workspace};
  const auto to_thread = [&row](automation_command sent) {
    return automation_message{row.far_end(), std::move(sent)};
  };
  switch (row.kind) {
  case outbox_kind::reserve:
    return ledger_message{ledger, reserve_budget::from_record(row)};
  case outbox_kind::withdraw:
    return ledger_message{ledger, withdraw_budget_request{about}};
  case outbox_kind::settle:
    return ledger_message{ledger, settle_budget{about, row.model, row.used}};
  case outbox_kind::daily_cap_changed:
    return ledger_message{ledger, daily_cap_changed{about}};
  case outbox_kind::granted:
    if (row.thread)
      return run_message{row.run, thread_entered{about, *row.thread, row.entry, row.has_directory}};
    return run_message{row.run, budget_granted{about, row.amount, row.daily_cap}};
  case outbox_kind::held_back:
    if (row.thread)
      return run_message{row.run, thread_busy{about, *row.thread}};
    return run_message{row.run, reserve_again{about}};
  case outbox_kind::refused:
    if (row.thread)
      return run_message{row.run, thread_refused{about, *row.thread, required_field(row.refusal)}};
    return run_message{row.run, budget_refused{about, required_field(row.refusal), row.daily_cap}};
  case outbox_kind::queued:
    return run_message{row.run, budget_queued{about}};
  case outbox_kind::enter:
    return to_thread(enter_thread{about, required_field(row.thread), row.text});
  case outbox_kind::leave:
    return to_thread(
        leave_thread{about, required_field(row.thread), row.used.cost, row.has_directory});
  case outbox_kind::link_pull_request:
    return to_thread(link_pull_request{about, required_field(row.thread), row.text});
  case outbox_kind::archive:
    return to_thread(archive_thread{about, required_field(row.thread)});
  case outbox_kind::message:
    return to_thread(post_to_thread{about, required_field(row.thread), row.text});
  case outbox_kind::start_child:
    return automation_message{row.far_end(), start_child{about, std::make_shared<child_request>(
                                                                    required_field(row.request))}};
  case outbox_kind::child_answered:
  case outbox_kind::child_reported: {
    auto report = std::make_shared<child_report>(required_field(row.report));
    return run_message{report->caller, child_reported{about, row.far_end(), report}};
  }
  case outbox_kind::lend:
    return run_message{required_field(row.child),
                       money_lent{about, required_field(row.child), required_field(row.lent)}};
  case outbox_kind::stop_child:
    return run_message{required_field(row.child),
                       stop_child{about, required_field(row.child), row.text}};
  }
  throw unreadable_row{"a stored outbox message is of an unknown kind"};
}

} // namespace

message to_message(const outbox_record& row) {
  auto sent = outbox_message_in(row);
  envelope_of(sent).received_key = keys::received(row);
  return sent;
}

outbox_record reserve_budget::to_record() const {
  auto row = row_of(outbox_kind::reserve, about);
  row.least = least;
  row.amount = most;
  row.callers = callers;
  row.daily_cap = daily_cap;
  return row;
}

reserve_budget reserve_budget::from_record(const outbox_record& row) {
  return {correlation_in(row), row.least, row.amount, row.daily_cap, row.callers};
}

outbox_record withdraw_budget_request::to_record() const {
  return row_of(outbox_kind::withdraw, about);
}

outbox_record settle_budget::to_record() const {
  auto row = row_of(outbox_kind::settle, about);
  row.model = model;
  row.used = used;
  return row;
}

outbox_record daily_cap_changed::to_record() const {
  return row_of(outbox_kind::daily_cap_changed, about);
}

outbox_record budget_granted::to_record() const {
  auto row = row_of(outbox_kind::granted, about);
  row.amount = amount;
  row.daily_cap = daily_cap;
  return row;
}

outbox_record budget_refused::to_record() const {
  auto row = row_of(outbox_kind::refused, about);
  row.daily_cap = daily_cap;
  row.refusal = error;
  return row;
}

outbox_record budget_queued::to_record() const {
  return row_of(outbox_kind::queued, about);
}

outbox_record reserve_again::to_record() const {
  return row_of(outbox_kind::held_back, about);
}

outbox_record start_child::to_record() const {
  auto row = row_of(outbox_kind::start_child, about);
  row.other_home = home_of(about.workspace, request->automation);
  row.request = *request;
  return row;
}

outbox_record child_reported::to_record() const {
  const bool is_from_child = about.run != report->caller;
  auto row =
      row_of(is_from_child ? outbox_kind::child_reported : outbox_kind::child_answered, about);
  row.other_home = is_from_child ? home_of(report->caller.automation) : from;
  row.report = *report;
  return row;
}

outbox_record money_lent::to_record() const {
  auto row = row_of(outbox_kind::lend, about);
  row.other_home = home_of(child.automation);
  row.child = child;
  row.lent = lent;
  return row;
}

outbox_record stop_child::to_record() const {
  auto row = row_of(outbox_kind::stop_child, about);
  row.other_home = home_of(child.automation);
  row.child = child;
  row.text = reason;
  return row;
}

outbox_record enter_thread::to_record() const {
  auto row = row_of(outbox_kind::enter, about, thread);
  row.text = title;
  return row;
}

outbox_record leave_thread::to_record() const {
  auto row = row_of(outbox_kind::leave, about, thread);
  row.used.cost = cost;
  row.has_directory = has_directory;
  return row;
}

outbox_record link_pull_request::to_record() const {
  auto row = row_of(outbox_kind::link_pull_request, about, thread);
  row.text = url;
  return row;
}

outbox_record archive_thread::to_record() const {
  return row_of(outbox_kind::archive, about, thread);
}

outbox_record post_to_thread::to_record() const {
  auto row = row_of(outbox_kind::message, about, thread);
  row.text = text;
  return row;
}

outbox_record thread_entered::to_record() const {
  auto row = row_of(outbox_kind::granted, about, thread);
  row.entry = entry;
  row.has_directory = has_directory;
  return row;
}

outbox_record thread_busy::to_record() const {
  return row_of(outbox_kind::held_back, about, thread);
}

outbox_record thread_refused::to_record() const {
  auto row = row_of(outbox_kind::refused, about, thread);
  row.refusal = error;
  return row;
}

} // namespace reeve
