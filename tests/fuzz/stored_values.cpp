#include "runtime/backup/filling.hpp"
#include "runtime/backup/row_reading.hpp"
#include "runtime/model/call.hpp"
#include "runtime/records/automation.hpp"
#include "runtime/records/dispatch.hpp"
#include "runtime/records/poll.hpp"
#include "runtime/records/state.hpp"
#include "runtime/records/thread.hpp"
#include "runtime/records/watcher.hpp"
#include "runtime/rows/codec.hpp"
#include "tests/fuzz/properties.hpp"
#include "tests/fuzz/targets.hpp"

#include <array>

using namespace reeve;
using namespace reeve::fuzz;

namespace {

/// Damage may throw `unreadable_row`, and nothing else.
bool is_readable(const auto& read) {
  try {
    read();
    return true;
  } catch (const unreadable_row&) {
    return false;
  }
}

template <class Record>
void check_record_type(std::string_view value) {
  std::string written;
  if (!is_readable([&] { written = encode(decode<Record>(value)); }))
    return;
  require(encode(decode<Record>(written)) == written, "a record is the same once written and read");
  written.pop_back();
  require(!is_readable([&] { decode<Record>(written); }), "a record that is cut short is refused");
}

template <class... Records>
constexpr std::array checks_of{&check_record_type<Records>...};

/// The seeds name these by position, so add to the end.
constexpr auto record_checks = checks_of<
    workspace_record, member_record, api_key_record, resource_record, std::uint32_t, automation_id,
    automation_record, saved_definition, run_record, audit_record, usage_record, trust_record,
    chat_listing, thread_record, run_id, check_record, notebook_record, filling_record,
    timer_record, activity_record, concurrency_group_record, instant, burst_record, outbox_record,
    spend_counter, reservation_record, std::vector<seat_claim>, watcher_record, receiver_load,
    idempotency_record, seen_record, delivery_record, payload_record, dispatch_record,
    approval_record, chat_message, std::string, event_inbox, std::vector<std::string>, item_result,
    listing_record, std::vector<offered_tool>, chat_line, picked_call, step_record,
    transcript_chunk, exchange_record, state_record, once_record, lineage_record,
    std::vector<item_note>, poll_record, poll_findings, polled_item, poll_id_record, poll_sample>;

} // namespace

int fuzz_stored_values(const std::uint8_t* data, std::size_t size) {
  if (size < 2)
    return 0;
  const auto row = as_text(data + 2, size - 2);
  const auto key = row.substr(0, data[1]);
  const auto value = row.substr(key.size());
  record_checks.at(data[0] % record_checks.size())(value);

  // The seeds are rows of a kept store, which were sealed under this key.
  static const vault sealer{"the master key of a kept store. "};
  if (is_readable([&] { read_thoroughly(key, value, &sealer); }))
    require(is_readable([&] { read_thoroughly(key, value, nullptr); }),
            "a sound row is sound without the master key too");
  return 0;
}
