#include "tools/cli/transcript.hpp"

#include "runtime/base/text.hpp"
#include "tools/cli/commands.hpp"

#include <fmt/core.h>

#include <chrono>
#include <thread>
#include <utility>

namespace reeve::cli {
namespace {

using clock = std::chrono::steady_clock;

constexpr std::chrono::minutes patience{5};
constexpr std::chrono::milliseconds reconnect_delay{250};
constexpr std::size_t longest_value = 200;

/// `prefix` and the member, or nothing if there is no such member.
std::string part(std::string_view prefix, const json::value& entry, std::string_view key) {
  const auto text = shown(entry, key);
  return text.empty() ? text : std::string{prefix} + text;
}

std::string describe_step_entry(std::string_view type, const json::value& entry) {
  if (type == "step_started")
    return "started";
  if (type == "step_finished")
    return shown(entry, "status") + (field(entry, "reused") == true ? " (reused)" : "") +
           part(": ", entry, "error") + part(": ", entry, "reason") +
           shorten(part(": ", entry, "output"), longest_value);
  if (type == "call") {
    const auto& request = field(entry, "request");
    return shown(request, "method") + part(" ", request, "url") +
           (integer_member(entry, "attempt") > 1 ? part(", attempt ", entry, "attempt") : "") +
           shorten(part("\n", request, "body"), longest_value);
  }
  if (type == "result")
    return part("got status ", entry, "status") + part("got no answer: ", entry, "error") +
           (field(entry, "outcome_unknown") == true ? " (outcome unknown)" : "");
  if (type == "retry")
    return "will try again" + part(" at ", entry, "at") + part(": ", entry, "reason");
  if (type == "verdict")
    return (field(entry, "allow") == true ? "allowed" : "blocked") + part(": ", entry, "reason");
  if (type == "approval_requested")
    return "needs approval" + part(" ", entry, "approval_id") + part(": ", entry, "message");
  if (type == "decision")
    return shown(entry, "status") + part(" by ", entry, "decided_by") +
           part(": ", entry, "comment");
  if (type == "waiting")
    return "waiting" + part(" until ", entry, "until") + part(" for event ", entry, "event");
  return {};
}

std::string describe_model_entry(std::string_view type, const json::value& entry) {
  if (type == "prompt")
    return shown(entry, "role") + " prompt" + part(" to model ", entry, "model") +
           part(":\n", entry, "text");
  if (type == "reasoning" || type == "answer")
    return std::string{type} + part(":\n", entry, "text");
  if (type == "charge") {
    const auto& usage = field(entry, "usage");
    return part("charged $", entry, "cost_usd") +
           (field(entry, "estimated") == true ? " (estimated)" : "") +
           part(", tokens in ", usage, "input") + part(", out ", usage, "output");
  }
  return {};
}

std::string describe_run_entry(std::string_view type, const json::value& entry) {
  if (type == "run_queued")
    return "run queued" + part(": ", entry, "reason");
  if (type == "run_started")
    return "run started";
  if (type == "event")
    return part("got event ", entry, "name");
  if (type == "cancel_requested")
    return "cancelling" + part(": ", entry, "reason");
  if (type == "run_finished") {
    const auto& error = field(entry, "error");
    return part("run ", entry, "status") +
           (error.is_object() ? part(": ", error, "message") : part(": ", entry, "error"));
  }
  return {};
}

std::string describe_entry(const json::value& entry) {
  const auto type = text_member(entry, "type");
  for (const auto describe : {describe_step_entry, describe_model_entry, describe_run_entry})
    if (auto text = describe(type, entry); !text.empty())
      return text;
  // A newer server may know more types.
  return shorten(to_json(entry), longest_value);
}

void print_entry(const context& cli, const json::value& entry) {
  if (cli.options.json) {
    print(to_json(entry));
    return;
  }
  constexpr std::size_t to_seconds = std::string_view{"2027-01-04T09:00:00"}.size();
  const auto step = shown(entry, "step");
  print(fmt::format("{}Z  {}{}", text_member(entry, "time").substr(0, to_seconds),
                    step.empty() ? "" : '[' + step + "] ",
                    hang(describe_entry(entry), to_seconds + 5)));
}

/// Prints server-sent events. Only a whole event counts, so a cut connection loses nothing.
class event_printer {
public:
  explicit event_printer(const context& cli) : cli_(&cli) {}

  void begin_connection() {
    line_.clear();
    data_.clear();
    id_ = last_id_;
  }

  void take(std::string_view bytes) {
    for (const char byte : bytes) {
      if (byte == '\n')
        take_line(std::exchange(line_, {}));
      else if (byte != '\r')
        line_ += byte;
    }
  }

  [[nodiscard]] const std::string& last_id() const { return last_id_; }
  [[nodiscard]] bool run_finished() const { return run_finished_; }

private:
  void take_line(std::string_view line) {
    if (line.starts_with("id:"))
      id_ = trim(line.substr(3));
    else if (line.starts_with("data:"))
      data_ += line.substr(5);
    else if (line.empty() && !data_.empty())
      dispatch(std::exchange(data_, {}));
  }

  void dispatch(std::string_view data) {
    last_id_ = id_;
    const auto entry = parse_json(data);
    if (!entry) {
      note(fmt::format("reeve: cannot read entry {}: {}", id_, entry.error().message));
      return;
    }
    print_entry(*cli_, *entry);
    run_finished_ = text_member(*entry, "type") == "run_finished";
  }

  const context* cli_;
  std::string line_;
  std::string data_;
  std::string id_;
  std::string last_id_;
  bool run_finished_ = false;
};

bool may_pass(const failure& problem) {
  const auto status = integer_member(problem.problem, "status");
  return status ? *status == 503 : problem.code == exit_code::unreachable;
}

} // namespace

std::optional<failure> follow_transcript(context& cli, const std::string& run) {
  const auto path = resource_path("runs", run) + "/stream";
  event_printer events{cli};
  std::optional<clock::time_point> last_contact;
  while (true) {
    bool answered = false;
    events.begin_connection();
    auto problem = cli.api.stream(path, events.last_id(), [&](std::string_view bytes) {
      answered = true;
      events.take(bytes);
    });
    if (events.run_finished())
      return std::nullopt;
    if (answered || !problem)
      last_contact = clock::now();
    if (problem &&
        (!may_pass(*problem) || !last_contact || clock::now() - *last_contact > patience))
      return problem;
    if (answered)
      note("Lost the server; reconnecting.");
    std::this_thread::sleep_for(reconnect_delay);
  }
}

exit_code show_logs(context& cli, const std::string& run, bool follow) {
  if (follow) {
    const auto problem = follow_transcript(cli, run);
    return problem ? cli.fail(*problem) : exit_code::ok;
  }
  const auto path = resource_path("runs", run) + "/transcript?limit=200";
  std::string cursor;
  do {
    const auto page = cli.api.get(with_query(path, "cursor", cursor));
    if (!page)
      return cli.fail(page.error());
    for (const auto& entry : elements(*page, "items"))
      print_entry(cli, entry);
    cursor = shown(*page, "next_cursor");
  } while (!cursor.empty());
  return exit_code::ok;
}

} // namespace reeve::cli
