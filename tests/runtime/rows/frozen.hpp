#pragma once

#include "runtime/records/automation.hpp"
#include "runtime/records/outbox.hpp"
#include "runtime/records/step.hpp"
#include "runtime/records/timer.hpp"
#include "runtime/rows/codec.hpp"

#include <functional>
#include <map>

/// stored_format.txt freezes what is on users' disks. No line there ever changes. A record
/// that gains fields gets a further line, whose name ends in the format's number. If it gains more
/// before that format is released, a later line of the same name takes that one's place.
/// docs/testing.md says how to append the lines that are missing.
namespace reeve::frozen {

/// In hexadecimal, by name.
std::map<std::string, std::string> read_frozen();
std::string bytes_of(const std::string& name);
/// Fails the test unless the file's line of that name has these bytes.
void check_bytes(const std::string& name, const std::string& bytes);

/// `read_again` decodes a record, and encodes it as today. The released form of that name must give
/// `bytes`, with the defaults of the fields that it lacks, and the latest form must be `bytes`.
void check_forms(const std::string& name, const std::string& bytes,
                 const std::function<std::string(const std::string&)>& read_again);

template <class Record>
void check_row(const std::string& name, const Record& record) {
  check_forms(name, encode(record),
              [](const std::string& stored) { return encode(decode<Record>(stored)); });
}

inline instant at(std::int64_t microseconds) {
  return instant{duration{microseconds}};
}

// Fields are named and differ from their neighbours, so that a change of order shows.
inline constexpr auto workspace = workspace_id{0x0a0b0c0d00000001};
inline constexpr auto automation = automation_id{0x0102034500000002};
inline const run_id run{.stamp = at(0x1122), .automation = automation};
inline const trigger_facts trigger{.type = trigger_type::webhook,
                                   .time = at(1),
                                   .event = "e",
                                   .sender_id = "s",
                                   .is_second_hand = true};
inline const thread_id thread{.stamp = at(0x5566), .automation = automation};
inline const concurrency_ticket ticket{.concurrency_group = "l", .number = 2};
inline const run_error error{.cause = error_cause::timeout, .message = "m", .step = "s"};
inline const approval_decision decision{
    .status = approval_status::rejected, .decided_by = "d", .decided_at = at(1), .comment = "c"};
inline const timer_record timer{
    .due = at(0x3344),
    .kind = timer_kind::run_reported,
    .subject = run,
    .topic = "t",
    .report =
        run_report{.status = run_status::failed, .new_cost = 1, .ticket = ticket, .dry_run = true},
    .trust = trust_report{.what = trust_report::event::blocked,
                          .classed_as = action_class::payment,
                          .version = 3},
    .act = act_report{.run = run, .reason = "r"}};
inline const usage_record used{.cost = 1, .calls = 2, .input_tokens = 3, .output_tokens = 4};
inline const outbox_record bill{.kind = outbox_kind::settle,
                                .workspace = workspace,
                                .run = run,
                                .number = 2,
                                .automation = "a",
                                .least = 3,
                                .amount = 4,
                                .daily_cap = 5,
                                .model = "m",
                                .used = used,
                                .refusal = error,
                                .thread = thread,
                                .text = "t",
                                .entry = 6,
                                .has_directory = true};

} // namespace reeve::frozen
