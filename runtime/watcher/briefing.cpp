#include "runtime/watcher/briefing.hpp"

#include "runtime/access/needs.hpp"
#include "runtime/base/text.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

constexpr std::size_t longest_part = 500;

std::optional<check_record> earlier(const watcher_context& watcher, std::optional<instant> stamp) {
  return stamp ? load<check_record>(watcher.ctx.rows, keys::check(watcher.check_at(*stamp)))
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

/// Adds the outcome of a check. The model's notes may say that it acted, so it must be told if no
/// run was started.
json::object with_outcome(json::object told, const check_record& check) {
  if (check.wants_run() && !check.run)
    told["no_run_was_started"] = shorten(check.reason, longest_part);
  return told;
}

/// A check that names no tools goes without the connectors that are not ready for use.
std::optional<std::string> first_unready(const workspace_view& workspace) {
  for (const auto* entry : workspace.all(resource_kind::connector))
    if (const auto lacks = unmet(workspace, entry->references, true); !lacks.empty())
      return fmt::format("the connector \"{}\" is not ready: {}", entry->record.name,
                         lacks.front().message);
  return std::nullopt;
}

json::object describe(const watcher_context& watcher, const run_record& run) {
  json::object told{{"time", to_the_second(run.id.stamp)}, {"status", name_of(run.status)}};
  if (run.error)
    told["error"] = shorten(run.error->message, longest_part);
  else if (const auto step = load<step_record>(
               watcher.ctx.rows, keys::part(run.id, keys::run_part::step, run.output_address)))
    told["output"] =
        shorten(step->output.read_start(watcher.ctx.rows, 4 * longest_part + 4), longest_part);
  return told;
}

} // namespace

json::object briefing_for(const watcher_context& watcher, const check_record& check) {
  const auto& state = watcher.state;
  json::object briefing{{"time", to_the_second(watcher.ctx.now)}};
  if (watcher.settings()->keep_notes) {
    auto& notes = briefing["notes"].emplace_array();
    for (const auto& note : watcher.notebook().notes)
      notes.emplace_back(note.text);
  }
  if (const auto last = earlier(watcher, state.last_check))
    briefing["last_check"] = with_outcome({{"time", to_the_second(*state.last_check)},
                                           {"outcome", name_of(last->decided)},
                                           {"summary", shorten(last->summary, longest_part)}},
                                          *last);
  if (const auto asked = earlier(watcher, state.last_question))
    briefing["last_question"] = {{"time", to_the_second(*state.last_question)},
                                 {"question", shorten(asked->question, longest_part)},
                                 {"answer", in_words(asked->answer)}};
  if (const auto run = state.last_run
                           ? load<run_record>(watcher.ctx.rows, keys::run(*state.last_run))
                           : std::nullopt)
    briefing["last_run"] = describe(watcher, *run);
  if (const auto lack =
          watcher.settings()->tools
              ? std::nullopt
              : first_unready(watcher.ctx.workspaces->at(watcher.automation.workspace)))
    briefing["unready"] = *lack;
  if (check.message)
    briefing["message"] = {{"from", check.message->author}, {"text", check.message->text}};
  return briefing;
}

} // namespace reeve
