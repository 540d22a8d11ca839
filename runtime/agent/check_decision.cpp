#include "runtime/agent/check_decision.hpp"

#include "runtime/base/text.hpp"

#include <algorithm>

namespace reeve {
namespace {

constexpr std::size_t longest_summary = 4000;
constexpr std::size_t longest_note = 500;
constexpr double minutes_in_year = 525'600;

/// Models often write a list, a number or a flag as text.
json::value loosely(const json::value& arguments, std::string_view key) {
  const auto* given = member(arguments, key);
  if (given == nullptr)
    return {};
  if (is_text(*given))
    if (auto parsed = parse_json(given->get_string()))
      return *std::move(parsed);
  return *given;
}

/// Words of any type, such as a list of sentences.
std::string read_words(const json::value& arguments, std::string_view key) {
  const auto* given = member(arguments, key);
  return given == nullptr || given->is_null() ? ""
                                              : shorten(trim(to_display(*given)), longest_summary);
}

/// Steps may loop over them, so a lone finding is a list of one.
json::value read_findings(const json::value& arguments) {
  if (auto given = loosely(arguments, "findings"); given.is_structured())
    return given;
  return read_words(arguments, "findings").empty() ? json::array{}
                                                   : json::array(1, arguments.at("findings"));
}

std::vector<std::string> read_notes(json::value given) {
  if (!given.is_array())
    given = json::array(1, given);
  std::vector<std::string> notes;
  for (const auto& note : given.get_array())
    if (const auto text = to_display(note); !note.is_null() && !trim(text).empty())
      notes.push_back(shorten(trim(text), longest_note));
  return notes;
}

} // namespace

tool_offer finish_check_tool() {
  return {
      std::string{finish_check_name}, "Ends the check with your decision.",
      R"({"type":"object","additionalProperties":false,)"
      R"("required":["summary","decision"],"properties":{)"
      R"("summary":{"type":"string","description":"What you saw, in a sentence or two"},)"
      R"("decision":{"type":"string","enum":["quiet","act","ask"]},)"
      R"("findings":{"type":"array","items":{"type":"string"},"description":"The facts to act on"},)"
      R"("question":{"type":"string","description":"For ask: a yes-or-no question"},)"
      R"("notes":{"type":"array","items":{"type":"string"},"description":"New notes for later checks"},)"
      R"("next_check_in_minutes":{"type":"integer"},)"
      R"("done":{"type":"boolean"}}})"};
}

result<check_decision> read_check_decision(const json::value& arguments) {
  const auto word = to_lower(trim(text_member(arguments, "decision")));
  if (word != "quiet" && word != "act" && word != "ask")
    return fault{R"(`decision` must be "quiet", "act" or "ask")"};
  check_decision decision{word == "quiet" ? check_outcome::quiet
                          : word == "act" ? check_outcome::acted
                                          : check_outcome::asked,
                          read_words(arguments, "summary")};
  if (decision.outcome == check_outcome::asked) {
    decision.question = read_words(arguments, "question");
    if (decision.question.empty())
      return fault{"with the decision \"ask\", `question` must hold a yes-or-no question"};
  }
  decision.findings = read_findings(arguments);
  decision.notes = read_notes(loosely(arguments, "notes"));
  if (const auto minutes = loosely(arguments, "next_check_in_minutes"); is_number(minutes))
    decision.next_check_in = std::chrono::seconds{
        static_cast<std::int64_t>(60 * std::clamp(to_double(minutes), 0.0, minutes_in_year))};
  decision.done = equals_ignoring_case(read_words(arguments, "done"), "true");
  return decision;
}

} // namespace reeve
