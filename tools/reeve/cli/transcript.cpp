#include "tools/reeve/cli/transcript.hpp"

#include "runtime/api/entries.hpp"
#include "runtime/base/text.hpp"
#include "tools/reeve/cli/commands.hpp"
#include "tools/reeve/cli/log_printer.hpp"
#include "tools/reeve/cli/whole_values.hpp"

#include <fmt/core.h>

#include <chrono>
#include <thread>
#include <utility>

namespace reeve::cli {
namespace {

using clock = std::chrono::steady_clock;

constexpr std::chrono::minutes patience{5};
constexpr std::chrono::milliseconds reconnect_delay{250};

/// Prints server-sent events. Only a whole event counts, so a cut connection loses nothing.
class event_printer {
public:
  explicit event_printer(log_printer& log) : log_(&log) {}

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
    log_->take(*entry);
    run_finished_ = text_member(*entry, "type") == entries::run_finished::type;
  }

  log_printer* log_;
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

std::optional<failure> follow_transcript(invocation& cli, const std::string& run) {
  const auto path = with_previews(resource_path("runs", run) + "/stream");
  log_printer log{cli};
  event_printer events{log};
  std::optional<clock::time_point> last_contact;
  while (true) {
    bool has_responded = false;
    events.begin_connection();
    auto problem = cli.api.stream(path, events.last_id(), [&](std::string_view bytes) {
      has_responded = true;
      events.take(bytes);
    });
    log.end_line();
    if (events.run_finished() || log.problem())
      return log.problem();
    if (has_responded || !problem)
      last_contact = clock::now();
    if (problem &&
        (!may_pass(*problem) || !last_contact || clock::now() - *last_contact > patience))
      return problem;
    if (has_responded)
      note("Lost the server; reconnecting.");
    std::this_thread::sleep_for(reconnect_delay);
  }
}

exit_code show_logs(invocation& cli, const logs_options& options) {
  const auto& [run, follow] = options;
  if (follow) {
    const auto problem = follow_transcript(cli, run);
    return problem ? cli.fail(*problem) : exit_code::ok;
  }
  const auto path = with_previews(resource_path("runs", run) + "/transcript?limit=200");
  log_printer log{cli};
  std::string cursor;
  do {
    const auto page = cli.api.get(with_query(path, "cursor", cursor));
    if (!page)
      return cli.fail(page.error());
    for (const auto& entry : elements(*page, "items"))
      log.take(entry);
    if (log.problem())
      return cli.fail(*log.problem());
    cursor = shown(*page, "next_cursor");
  } while (!cursor.empty());
  return exit_code::ok;
}

} // namespace reeve::cli
