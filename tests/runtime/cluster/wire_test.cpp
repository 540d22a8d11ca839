#include "runtime/base/digest.hpp"
#include "runtime/cluster/tags.hpp"
#include "runtime/cluster/wire.hpp"
#include "runtime/rows/codec.hpp"

#include "runtime/definition/automation.hpp"
#include "runtime/steps/table.hpp"
#include <catch2/catch.hpp>

using namespace reeve;

namespace {

std::string bytes_of(message sent) {
  return wire::to_bytes(7, wire::request{wire::decide{std::make_shared<message>(std::move(sent))}});
}

template <class Command, class Message = automation_message>
Command command_in(std::string_view bytes) {
  const auto body = wire::from_bytes(bytes).body.value();
  const auto& sent = *std::get<wire::decide>(std::get<wire::request>(body)).sent;
  return std::get<Command>(std::get<Message>(sent).command);
}

const automation_message pausing{
    home_id{5}, set_paused{"job", true}, {.claim = idempotency_claim{"d", "h"}}};

} // namespace

TEST_CASE("a payload crosses with every digit and byte", "[wire]") {
  const std::string text =
      R"({"big":18446744073709551615,"low":-9223372036854775808,"zero":"\u0000"})";
  const auto value = std::make_shared<json::value>(*parse_json(text));
  const payload_record raw{{"text/plain", "", std::string{"\0\xff", 2}}};
  const auto got = command_in<start_run>(
      bytes_of(automation_message{home_id{1}, start_run{"job", {raw, value}, true}}));
  CHECK(to_json(*got.data.value) == text);
  CHECK(got.data.stored.body.bytes == raw.body.bytes);
  CHECK(got.dry_run);
}

TEST_CASE("a definition is read again on arrival", "[wire]") {
  const auto read =
      read_automation(read_documents("{name: job, enabled: false}")->front(), {"job"});
  const auto got = command_in<save_automation>(
      bytes_of(automation_message{home_id{1}, save_automation{{"job", read->resolved}, {}, "e"}}));
  CHECK_FALSE(got.definition->enabled);
  CHECK(got.entropy == "e");
}

TEST_CASE("an approver's changes cross with every digit", "[wire]") {
  const std::string edits = R"({"[3].cents":18446744073709551615})";
  const decide_approval sent{.approve = true,
                             .edits = parse_json(edits)->as_object(),
                             .drop = {4},
                             .inputs = json::object{},
                             .revision = 0};
  const auto got = command_in<decide_approval, run_message>(bytes_of(run_message{{}, sent}));
  CHECK(to_json(got.edits) == edits);
  CHECK(got.drop == sent.drop);
  CHECK(got.inputs == sent.inputs);
  CHECK(got.revision == sent.revision);
}

TEST_CASE("setting a key of the state to null does not arrive as deleting it", "[wire]") {
  for (const auto& value : {std::optional<json::value>{}, std::optional{json::value{}}}) {
    const automation_message sent{home_id{1}, change_state{"job", "key", value}};
    CHECK(command_in<change_state>(bytes_of(sent)).value.has_value() == value.has_value());
  }
}

TEST_CASE("a call and its report cross whole", "[wire]") {
  const auto request = std::make_shared<child_request>(
      child_request{.automation = "job", .input = "{}", .lineage = {.guardrails = {"[]"}}});
  const automation_message call{home_id{1}, start_child{{}, request}};
  CHECK(encode(*command_in<start_child>(bytes_of(call)).request) == encode(*request));
  const auto report =
      std::make_shared<child_report>(child_report{.cost = 1, .holds = {{2, 3, 4}}, .output = "5"});
  const run_message answer{{}, child_reported{{}, home_id{1}, report}};
  CHECK(encode(*command_in<child_reported, run_message>(bytes_of(answer)).report) ==
        encode(*report));
}

TEST_CASE("the messages about children and state keep their tags", "[wire]") {
  using wire::tag_of;
  CHECK(std::vector{tag_of<start_child>, tag_of<change_state>, tag_of<free_once_key>} ==
        std::vector{19, 20, 21});
  CHECK(std::vector{tag_of<child_reported>, tag_of<money_lent>, tag_of<stop_child>} ==
        std::vector{13, 14, 15});
}

TEST_CASE("what a release sends keeps its bytes", "[wire]") {
  CHECK(to_hex(bytes_of(pausing)) == "010700020001010003050303036a6f62010004000102016401680000");
  CHECK(to_hex(wire::to_bytes(7, wire::reply{response{response_code::conflict, "no"}})) ==
        "01070102040609026e6f00000000");
}

TEST_CASE("an older node's message is read, and a newer one's is refused", "[wire]") {
  const auto whole = bytes_of(pausing);
  const std::string fields{"\3\3job\1\0", 7};
  const auto with = [&](const std::string& other) {
    return std::string{whole}.replace(whole.find(fields), fields.size(), other);
  };
  CHECK(command_in<set_paused>(with("\2\3job\1")).paused);
  const auto newer = wire::from_bytes(with("\4\3job\1\1\1"));
  CHECK(newer.number == 7);
  CHECK_FALSE(newer.body);
  for (std::size_t size = 0; size < whole.size(); ++size)
    CHECK_FALSE(wire::from_bytes(whole.substr(0, size)).body);
}
