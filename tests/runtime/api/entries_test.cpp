#include "runtime/api/entries.hpp"

#include <catch2/catch.hpp>

#include <chrono>
#include <set>
#include <string>
#include <utility>
#include <vector>

using namespace reeve;

namespace {

/// Each entry with its stored type and details, which releases have written and must not change.
std::vector<std::pair<entries::entry, std::string>> stored_entries() {
  const instant noon{std::chrono::hours{12}};
  const money dollar = *money_from_json(json::value(1));
  const std::string when = '"' + format_time(noon) + '"';
  const std::string id = R"("approval_id":")" + to_string(approval_id{}) + '"';
  return {
      {entries::run_queued{"full"}, R"(run_queued {"reason":"full"})"},
      {entries::run_started{}, "run_started "},
      {entries::event{"go"}, R"(event {"name":"go"})"},
      {entries::event{"go", "early"}, R"(event {"name":"go","reason":"early"})"},
      {entries::warning{"a \"b\""}, R"(warning {"message":"a \"b\""})"},
      {entries::cancel_requested{"Ann"}, R"(cancel_requested {"reason":"Ann"})"},
      {entries::run_finished{}, R"(run_finished {"status":"succeeded","error":null,"cost_usd":0})"},
      {entries::run_finished{run_status::failed, run_error{error_cause::timeout, "m"}, dollar},
       R"(run_finished {"status":"failed","error":{"cause":"timeout","message":"m","step":null},)"
       R"("cost_usd":1})"},
      {entries::step_started{}, "step_started "},
      {entries::step_finished{.reused = true},
       R"(step_finished {"status":"succeeded","reused":true})"},
      {entries::step_finished{step_status::failed, "r", "e"},
       R"(step_finished {"status":"failed","reason":"r","error":"e"})"},
      {entries::waiting{.until = noon, .reason = "r"},
       R"(waiting {"until":)" + when + R"(,"reason":"r"})"},
      {entries::waiting{.event = "go"}, R"(waiting {"event":"go"})"},
      {entries::call{2, "{}"}, R"(call {"attempt":2,"request":{}})"},
      {entries::result{.status = 200}, R"(result {"status":200})"},
      {entries::result{.is_error = false}, R"(result {"is_error":false})"},
      {entries::result{.exit_code = 0}, R"(result {"exit_code":0})"},
      {entries::result{.error = "e"}, R"(result {"error":"e","outcome_unknown":false})"},
      {entries::retry{"r", noon}, R"(retry {"reason":"r","at":)" + when + "}"},
      {entries::verdict{true, "kind", ""}, R"(verdict {"allow":true,"rule":"kind","reason":""})"},
      {entries::verdict{false, "", "r", "{}"},
       R"(verdict {"allow":false,"rule":null,"reason":"r","action":{}})"},
      {entries::rehearsed{.would = "run", .action = "{}"},
       R"(rehearsed {"would":"run","reason":null,"action":{}})"},
      {entries::rehearsed{"wait", "r"}, R"(rehearsed {"would":"wait","reason":"r"})"},
      {entries::approval_requested{{}, approval_kind::in_doubt, "m"},
       "approval_requested {" + id + R"(,"kind":"in_doubt","message":"m"})"},
      {entries::decision{{approval_status::approved, "ann", noon}},
       R"(decision {"status":"approved","decided_by":"ann","decided_at":)" + when +
           R"(,"comment":null,)" + id + R"(,"skipped":false})"},
      {entries::charge{dollar}, R"(charge {"cost_usd":1,"estimated":false})"},
      {entries::charge{dollar, true, 0, "m", token_usage{1, 2, 3, 4}},
       R"(charge {"cost_usd":1,"estimated":true,"reserved_usd":0,"overbilled":true,"model":"m",)"
       R"("usage":{"input":1,"output":2,"cached_input":3,"cache_write":4}})"},
      {entries::prompt{"m", "user", "t"}, R"(prompt {"model":"m","role":"user","text":"t"})"},
      {entries::reasoning{"t"}, R"(reasoning {"text":"t"})"},
      {entries::answer{""}, R"(answer {"text":""})"},
      {entries::tool_call{"i", "n", "", "", "[]"},
       R"(tool_call {"id":"i","name":"n","connector":null,"tool":null,"arguments":[]})"},
      {entries::tool_result{step_status::skipped, "r"},
       R"(tool_result {"status":"skipped","reason":"r"})"},
      {entries::trimmed{3}, R"(trimmed {"messages":3})"},
      {entries::log{"t"}, R"(log {"text":"t"})"},
      {entries::branch_started{"b", "[]"}, R"(branch_started {"branch":"b","steps":[]})"},
      {entries::child_started{}, R"(child_started {"run_id":")" + to_string(run_id{}) + R"("})"},
      {entries::items_left_out{"held", 2, "[]"},
       R"(items_left_out {"reason":"held","count":2,"keys":[]})"},
      {entries::approval_given{{}, "ann", "", 1},
       "approval_given {" + id + R"(,"by":"ann","comment":null,"missing":1})"},
      {entries::approval_changed{{}, R"({"by":"ann"})"},
       "approval_changed {" + id + R"(,"by":"ann"})"},
      {entries::approval_escalated{{}, "[]"}, "approval_escalated {" + id + R"(,"to":[]})"},
  };
}

} // namespace

TEST_CASE("every kind of transcript entry keeps its stored bytes", "[entries]") {
  std::set<std::size_t> kinds;
  for (const auto& [entry, expected] : stored_entries()) {
    const auto stored = entries::to_stored("loop[3].send", entry);
    CHECK(stored.type + ' ' + stored.details == expected);
    CHECK(stored.step == "loop[3].send");
    CHECK(entries::of_type(stored.type).value().index() == entry.index());
    kinds.insert(entry.index());
  }
  CHECK(kinds.size() == std::variant_size_v<entries::kinds>);
  CHECK_FALSE(entries::of_type("novel").has_value());
}
