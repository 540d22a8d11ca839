#include "runtime/autopilot/briefing.hpp"

#include "runtime/base/text.hpp"

namespace reeve {
namespace {

constexpr std::size_t longest_part = 500;

std::optional<check_record> earlier(const watcher_turn& watcher, std::optional<instant> stamp) {
  return stamp ? load<check_record>(watcher.now.rows, keys::check(watcher.check_at(*stamp)))
               : std::nullopt;
}

std::string_view in_words(approval_status answer) {
  return answer == approval_status::approved   ? "yes"
         : answer == approval_status::rejected ? "no"
                                               : "nobody answered";
}

std::string to_the_second(instant time) {
  return format_time(std::chrono::floor<std::chrono::seconds>(time));
}

json::object describe(const watcher_turn& watcher, const run_record& run) {
  json::object told{{"time", to_the_second(run.id.stamp)}, {"status", name_of(run.status)}};
  if (run.error)
    told["error"] = shorten(run.error->message, longest_part);
  else if (const auto step = load<step_record>(
               watcher.now.rows, keys::part(run.id, keys::run_part::step, run.output_address)))
    told["output"] = shorten(step->output, longest_part);
  return told;
}

} // namespace

json::object briefing_for(const watcher_turn& watcher, const check_record& check) {
  const auto& state = watcher.state;
  json::object briefing{{"time", to_the_second(watcher.now.now)}};
  if (watcher.settings()->keep_notes) {
    auto& notes = briefing["notes"].emplace_array();
    for (const auto& note : watcher.notebook().notes)
      notes.emplace_back(note.text);
  }
  if (const auto last = earlier(watcher, state.last_check))
    briefing["last_check"] = {{"time", to_the_second(*state.last_check)},
                              {"outcome", name_of(last->decided)},
                              {"summary", shorten(last->summary, longest_part)}};
  if (const auto asked = earlier(watcher, state.last_question))
    briefing["last_question"] = {{"time", to_the_second(*state.last_question)},
                                 {"question", shorten(asked->question, longest_part)},
                                 {"answer", in_words(asked->answer)}};
  if (const auto run = state.last_run
                           ? load<run_record>(watcher.now.rows, keys::run(*state.last_run))
                           : std::nullopt)
    briefing["last_run"] = describe(watcher, *run);
  if (check.message)
    briefing["message"] = {{"from", check.message->author}, {"text", check.message->text}};
  return briefing;
}

} // namespace reeve
