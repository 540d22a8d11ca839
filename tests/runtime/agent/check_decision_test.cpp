#include "runtime/agent/check_decision.hpp"

#include "runtime/base/text.hpp"

#include <catch2/catch.hpp>

using namespace reeve;
using namespace std::chrono_literals;
using Catch::Contains;

namespace {

result<check_decision> decision_in(std::string_view arguments) {
  return read_check_decision(*parse_json(arguments));
}

check_decision acting_with(std::string_view key, json::value value) {
  return *read_check_decision(json::object{{"decision", "act"}, {key, std::move(value)}});
}

} // namespace

TEST_CASE("a decision in loose types reads as a clean one", "[autopilot]") {
  const auto* arguments = GENERATE(
      R"({"decision": "ask", "summary": "Late", "question": "Post?", "findings": ["#42"],
          "notes": ["Asked"], "next_check_in_minutes": 30, "done": true})",
      R"({"decision": " ASK ", "summary": " Late\n", "question": "Post? ", "findings": "#42",
          "notes": "Asked", "next_check_in_minutes": "30", "done": "True", "extra": 1})",
      R"({"decision": "Ask", "summary": "Late", "question": "Post?", "findings": "[\"#42\"]",
          "notes": "[\"Asked\", null, \" \"]", "next_check_in_minutes": 30.0, "done": "true"})");
  CAPTURE(arguments);
  const auto decision = *decision_in(arguments);
  CHECK(decision.outcome == check_outcome::asked);
  CHECK(decision.summary == "Late");
  CHECK(decision.question == "Post?");
  CHECK(to_json(decision.findings) == R"(["#42"])");
  CHECK(decision.notes == std::vector<std::string>{"Asked"});
  CHECK(decision.next_check_in == duration{30min});
  CHECK(decision.done);
}

TEST_CASE("what a decision leaves out or blank is empty", "[autopilot]") {
  const auto decision = *decision_in(GENERATE(
      R"({"decision": "quiet"})",
      R"({"decision": "quiet", "summary": null, "findings": null, "notes": null, "done": null})",
      R"({"decision": "quiet", "question": "Post?", "findings": "", "notes": "", "done": "false",
          "next_check_in_minutes": "soon"})"));
  CHECK(decision.summary + decision.question == "");
  CHECK(to_json(decision.findings) == "[]");
  CHECK(decision.notes.empty());
  CHECK_FALSE(decision.next_check_in);
  CHECK_FALSE(decision.done);
}

TEST_CASE("a decision's parts keep their content, within bounds", "[autopilot]") {
  CHECK(to_json(acting_with("findings", json::object{{"late", 3}}).findings) == R"({"late":3})");
  CHECK_THAT(acting_with("summary", json::array{"One", "Two"}).summary, Contains("Two"));
  const json::value long_text(std::string(9000, 'x'));
  CHECK(count_characters(acting_with("summary", long_text).summary) == 4000);
  CHECK(count_characters(acting_with("notes", long_text).notes.at(0)) == 500);
  CHECK(acting_with("next_check_in_minutes", -1).next_check_in == duration{});
  CHECK(acting_with("next_check_in_minutes", 1e300).next_check_in == duration{365 * 24h});
}

TEST_CASE("what is no decision is refused in words for the model", "[autopilot]") {
  for (const auto* arguments : {"{}", "[]", "null", R"("act")", R"({"decision": "maybe"})",
                                R"({"decision": ["act"]})", R"({"decision": "do not act"})"})
    CHECK_THAT(decision_in(arguments).error().message, Contains("`decision`"));
  CHECK_THAT(decision_in(R"({"decision": "ask", "question": " "})").error().message,
             Contains("`question`"));
}
