#include "runtime/backup/row_reading.hpp"

#include "runtime/backup/filling.hpp"
#include "runtime/cache/stored_definitions.hpp"
#include "runtime/definition/connector.hpp"
#include "runtime/definition/model.hpp"
#include "runtime/definition/salvage.hpp"
#include "runtime/definition/secret.hpp"
#include "runtime/definition/subscription.hpp"
#include "runtime/definition/variable.hpp"
#include "runtime/records/automation.hpp"
#include "runtime/records/dispatch.hpp"
#include "runtime/records/poll.hpp"
#include "runtime/records/reply.hpp"
#include "runtime/records/sealed_output.hpp"
#include "runtime/records/sealed_payload.hpp"
#include "runtime/records/state.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/records/thread.hpp"
#include "runtime/records/watcher.hpp"
#include "runtime/rows/named_blobs.hpp"
#include "runtime/run/withheld_values.hpp"
#include "runtime/steps/table.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

using keys::family;
using keys::run_part;

constexpr std::size_t part_offset = keys::rest_offset + 8;
constexpr std::size_t burst_topic_bytes = 16;

void expect(bool holds, const char* otherwise) {
  if (!holds)
    throw unreadable_row{otherwise};
}

template <class Enum>
void expect_known(Enum value) {
  expect(static_cast<std::size_t>(value) < names<Enum>.size(), "it has an unknown state or kind");
}

void read_json(std::string_view text) {
  if (!text.empty())
    stored_json(text);
}

struct row_reader {
  std::string_view key;
  std::string_view value;
  const vault* sealer = nullptr;
  std::vector<std::string>* faults = nullptr;
  row_findings found;

  template <class Record>
  Record as() {
    Record record{};
    decoder from{value};
    from.read(record);
    expect(from.at_end(), "it has bytes after its record");
    found.blobs.insert(found.blobs.end(), from.named.begin(), from.named.end());
    return record;
  }

  void as_marker() const { expect(decoder{value}.at_end(), "it should hold nothing"); }

  void expect_at(const std::string& proper) const {
    expect(key == proper, "its record belongs under another key");
  }

  void open(std::string_view sealed) {
    found.sealed_values += sealed.empty() ? 0 : 1;
    if (!sealed.empty() && sealer != nullptr)
      open_output(sealed, *sealer);
  }

  /// A list in blobs may be gigabytes, and its elements are opened as their items' results.
  void open_large(const large_text& sealed) {
    if (!sealed.has_blobs())
      return open(sealed.head());
    ++found.sealed_values;
    if (sealed.pieces().size() == 1 && is_sealed(sealed.head()))
      found.sealed_in_blobs.push_back(sealed.pieces().front());
  }

  /// A blob's hash shows that it is still the JSON that was written.
  static void read_large_json(const large_text& text) {
    if (!text.has_blobs())
      read_json(text.head());
  }

  void read_json_or_open(const large_text& stored) {
    if (is_sealed(stored.head()))
      open_large(stored);
    else
      read_large_json(stored);
  }

  void read_output(const auto& record) {
    read_large_json(record.output);
    open_large(without_mark(record.sealed_output));
  }

  /// Validation rules and time zones change, so an invalid definition counts as damage only if it
  /// has lost its name.
  void read_definition(const saved_definition& saved, std::string_view kind, auto read) {
    open(saved.sealed_credentials);
    const auto source = sealer != nullptr
                            ? stored_document(saved, *sealer)
                            : document{.value = stored_json(saved.resolved), .is_stored = true};
    const auto name = text_member(source.value, "name");
    expect(!name.empty(), "its definition cannot be read, for it has no name");
    if (sealer == nullptr && !saved.sealed_credentials.empty())
      return;
    if (const auto valid = read(source, {}); !valid && faults != nullptr)
      faults->push_back(fmt::format("version {} of the {} \"{}\": {}", saved.version, kind, name,
                                    describe_fault(valid.error().front())));
  }

  void read_resource() {
    const auto resource = as<resource_record>();
    expect_at(keys::resource(keys::workspace_in(key), resource.kind, resource.name));
    expect_known(resource.kind);
    const auto kind = name_of(resource.kind);
    switch (resource.kind) {
    case resource_kind::model:
      return read_definition(resource.current, kind, &read_model);
    case resource_kind::secret:
      return read_definition(resource.current, kind, &read_secret);
    case resource_kind::connector:
      return read_definition(resource.current, kind, &read_connector);
    case resource_kind::subscription:
      return read_definition(resource.current, kind, &read_subscription);
    case resource_kind::variable:
      return read_definition(resource.current, kind, &read_variable);
    }
  }

  void read_member() {
    const auto member = as<member_record>();
    expect_at(keys::member(member.workspace, member.number));
    expect_known(member.role);
  }

  void read_automation_record() {
    const auto automation = as<automation_record>();
    expect_at(keys::automation(automation.id));
    expect_known(automation.state);
    open(automation.sealed_token);
    open(automation.sealed_url_secret);
  }

  void read_run() {
    const auto run = as<run_record>();
    expect_at(keys::run(run.id));
    expect_known(run.status);
    expect_known(run.trigger.type);
    for (const auto& at : run.cursors)
      if (at.step.call.next)
        open(at.step.call.next->sealed_url);
  }

  void read_step() {
    const auto step = as<step_record>();
    expect_known(step.status);
    read_output(step);
    open(without_mark(step.sealed_comment).head());
    open(without_mark(step.sealed_inputs).head());
    open_large(step.sealed_edits);
    read_json(step.item_errors);
  }

  void read_approval() {
    const auto approval = as<approval_record>();
    expect(key.size() == part_offset + 1 + 8, "its key is no approval's");
    expect_known(approval.kind);
    expect_known(approval.decision.status);
    read_large_json(approval.action);
    std::ranges::for_each(approval.changes, read_large_json);
  }

  void read_state() {
    const auto state = as<state_record>();
    read_large_json(state.value);
    open_large(state.sealed_value);
  }

  void open_payload_of(const payload_record& payload) {
    const auto head = payload.sealed.head();
    open_large(payload.sealed.without_first(head.size() - without_version(head).size()));
  }

  void read_payload() {
    const auto payload = as<payload_record>();
    const auto& [type, encoding, bytes, always_lists] = payload.body;
    expect(bytes.has_blobs() ||
               decode_body({type, encoding, std::string{bytes.head()}, always_lists}),
           "its payload cannot be read");
    read_json(payload.headers);
    read_json(payload.query);
    read_large_json(payload.burst);
    open_payload_of(payload);
  }

  /// Only the step's kind says whether it is a page or some items.
  void read_piece() {
    try {
      const auto page = as<large_text>();
      expect(!page.empty(), "it is empty");
      read_json_or_open(page);
    } catch (const unreadable_row&) {
      for (const auto& item : as<std::vector<large_text>>())
        read_json_or_open(item);
    }
  }

  void read_part() {
    switch (part_in(key)) {
    case run_part::polled:
      return key.size() == part_offset + 1 ? void(as<poll_findings>())
                                           : open_payload_of(as<polled_item>().payload);
    case run_part::approval:
      return read_approval();
    case run_part::conversation:
      if (const auto turn = as<chat_message>().verbatim; !turn.starts_with('{'))
        open(turn);
      return;
    case run_part::event:
      return read_json_or_open(as<large_text>());
    case run_part::hidden:
      return open(as<std::string>());
    case run_part::warnings:
      return void(as<std::vector<run_warning>>());
    case run_part::event_inbox:
      return void(as<event_inbox>());
    case run_part::piece:
      return read_piece();
    case run_part::item_result:
      return read_output(as<item_result>());
    case run_part::listing:
      return read_json(as<listing_record>().tools);
    case run_part::offers:
      return void(as<std::vector<offered_tool>>());
    case run_part::message:
      return void(as<chat_line>());
    case run_part::file:
      return void(as<stored_file>());
    case run_part::payload:
      return read_payload();
    case run_part::picked_call:
      return open(as<picked_call>().sealed_arguments);
    case run_part::reply:
      return open(as<reply_record>().sealed);
    case run_part::retried_as:
      return void(as<run_id>());
    case run_part::step:
      return read_step();
    case run_part::transcript:
      for (const auto& entry : as<transcript_chunk>().entries)
        read_json(entry.details);
      return;
    case run_part::exchange:
      return void(as<exchange_record>());
    case run_part::dry_state:
      return read_state();
    case run_part::lineage:
      return void(as<lineage_record>());
    case run_part::item_notes:
      return void(as<std::vector<item_note>>());
    case run_part::left_out:
      return read_output(as<item_result>());
    case run_part::variables:
      return read_large_json(as<large_text>());
    case run_part::own_key:
      return void(as<std::string>());
    case run_part::script_results:
      return open_large(as<large_text>());
    }
    throw unreadable_row{"it is an unknown part of a run"};
  }

  void read() {
    switch (keys::family_of(key)) {
    case family::workspace:
      return read_json(as<workspace_record>().settings);
    case family::member:
      return read_member();
    case family::api_key:
      return void(as<api_key_record>());
    case family::resource:
      return read_resource();
    case family::home:
      return void(as<std::uint32_t>());
    case family::automation_name:
      return void(as<automation_id>());
    case family::automation:
      return read_automation_record();
    case family::version:
      return read_definition(as<saved_definition>(), "automation",
                             [](const document& source, const automation_rules& rules) {
                               return read_automation(source, rules);
                             });
    case family::run:
      return read_run();
    case family::run_part:
      return read_part();
    case family::lasting_index:
    case family::passing_index:
    case family::received:
    case family::file_holder:
      return as_marker();
    case family::audit:
      return read_json(as<audit_record>().details);
    case family::usage:
      return void(as<usage_record>());
    case family::trust:
      return void(as<trust_record>());
    case family::listener:
      return key.substr(keys::rest_offset).starts_with(keys::chat_listeners)
                 ? void(as<chat_listing>())
                 : as_marker();
    case family::thread:
      return expect_at(keys::thread(as<thread_record>().id));
    case family::thread_entry:
      return void(as<run_id>());
    case family::thread_key:
      return key.size() == keys::rest_offset + group_name_bytes ? void(as<keyed_thread>())
                                                                : as_marker();
    case family::check:
      return expect_known(as<check_record>().decided);
    case family::notebook:
      return void(as<notebook_record>());
    case family::filling:
      throw unreadable_row{"it marks a restore or a migration that has not finished"};
    case family::timer:
      return expect_at(keys::timer(as<timer_record>()));
    case family::activity:
      return void(as<activity_record>());
    case family::concurrency_group:
      return void(as<concurrency_group_record>());
    case family::queue:
      return void(as<instant>());
    case family::burst:
      return key.size() == keys::rest_offset + burst_topic_bytes ? void(as<burst_record>())
                                                                 : read_payload();
    case family::outbox:
      return expect_at(keys::outbox(as<outbox_record>()));
    case family::counter:
      return void(as<spend_counter>());
    case family::reservation:
      return void(as<reservation_record>());
    case family::budget_queue:
      return keys::is_budget_request(key) ? void(as<outbox_record>())
                                          : void(as<budget_queue_record>());
    case family::seats:
      return void(as<std::vector<seat_claim>>());
    case family::watcher:
      return void(as<watcher_record>());
    case family::poll:
      return void(as<poll_record>());
    case family::poll_item:
      return key.substr(keys::rest_offset).starts_with('i')
                 ? void(as<poll_id_record>())
                 : open_payload_of(as<poll_sample>().item.payload);
    case family::receiver_load:
      return void(as<receiver_load>());
    case family::idempotency:
      return open(as<idempotency_record>().sealed_body);
    case family::seen:
      return void(as<seen_record>());
    case family::delivery:
      return expect_known(as<delivery_record>().outcome);
    case family::delivery_body:
      return open_payload_of(as<payload_record>());
    case family::dispatch:
      return expect_known(as<dispatch_record>().status);
    case family::state:
      return read_state();
    case family::upload:
      return void(as<upload_record>());
    case family::once_key:
      return key.substr(keys::rest_offset).starts_with('k') ? expect_known(as<once_record>().status)
                                                            : void(as<std::uint32_t>());
    }
    throw unreadable_row{"its family is unknown"};
  }
};

} // namespace

row_findings read_thoroughly(std::string_view key, std::string_view value, const vault* sealer,
                             std::vector<std::string>* faults) {
  expect(is_storable(key) && (key.size() >= keys::rest_offset || key == keys::filling()),
         "its key is malformed");
  row_reader reader{key, value, sealer, faults};
  reader.read();
  return std::move(reader.found);
}

std::vector<blob_id> blobs_named_in(std::string_view key, std::string_view value) {
  row_reader reader{key, value};
  try {
    if (may_name_blobs(value))
      reader.read();
  } catch (const unreadable_row&) { // NOLINT(bugprone-empty-catch)
    // Its record is read before anything in it is checked.
  }
  return std::move(reader.found.blobs);
}

run_id run_in(std::string_view key) {
  expect(key.size() >= part_offset, "its key is cut short");
  return {stamp_at(key, keys::rest_offset), static_cast<automation_id>(number_at(key, 2))};
}

run_part part_in(std::string_view key) {
  expect(key.size() > part_offset, "its key is cut short");
  return static_cast<run_part>(key[part_offset]);
}

} // namespace reeve
