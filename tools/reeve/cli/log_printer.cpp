#include "tools/reeve/cli/log_printer.hpp"

#include "runtime/api/entries.hpp"
#include "runtime/base/text.hpp"
#include "runtime/base/time.hpp"
#include "tools/reeve/cli/entries.hpp"
#include "tools/reeve/cli/whole_values.hpp"

#include <fmt/core.h>

#include <utility>

namespace reeve::cli {
namespace {

constexpr std::size_t indent = std::string_view{"2027-01-04T09:00:00Z    "}.size();
constexpr std::string_view spaces = " \t\r\n";

void print_line(std::string_view time, const std::string& step, std::string_view text) {
  print(fmt::format("{}  {}{}", to_the_second(time), step.empty() ? "" : '[' + step + "] ",
                    hang(text, indent)));
}

std::string time_now() {
  return format_time(std::chrono::time_point_cast<duration>(std::chrono::system_clock::now()));
}

} // namespace

void log_printer::take(const json::value& event) {
  const auto type = text_member(event, "type");
  const auto step = shown(event, "step");
  if (cli_->options.json) {
    if (type != "text" && !problem_)
      problem_ = print_whole_entry(*cli_, event);
    return;
  }
  if (type == "text")
    return write_on(step, text_member(event, "text"));
  if (type == entries::answer::type)
    last_answers_[step] = trim(text_member(event, "text"));
  if (type != entries::answer::type || !complete_answer(event)) {
    end_line();
    print_line(text_member(event, "time"), step,
               describe_entry(type == entries::step_finished::type ? without_repeated_answer(event)
                                                                   : event));
  }
  // Each of these ends a model's turn.
  if (type == entries::answer::type || type == entries::charge::type ||
      type == entries::result::type)
    answers_.erase(step);
}

json::value log_printer::without_repeated_answer(json::value ending) {
  const auto answer = last_answers_.extract(shown(ending, "step"));
  if (answer && answer.mapped() == trim(text_member(ending, "output")))
    ending.as_object().erase("output");
  return ending;
}

void log_printer::end_line() {
  if (std::exchange(open_step_, std::nullopt))
    print("");
}

void log_printer::write_on(const std::string& step, std::string_view text) {
  auto& answer = answers_[step];
  auto fresh = std::exchange(answer.held_space, {}).append(text);
  const auto end = fresh.find_last_not_of(spaces) + 1;
  answer.held_space = fresh.substr(end);
  fresh.resize(end);
  if (fresh.empty())
    return;
  const bool begins = answer.printed.empty();
  const auto start = fresh.find_first_not_of(spaces);
  answer.printed += fresh.substr(begins ? start : 0);
  std::string piece;
  if (open_step_ != step) {
    end_line();
    print_line(time_now(), step, begins ? "answer:" : "answer, continued:");
    open_step_ = step;
    piece.assign(indent, ' ');
    fresh.erase(0, start);
  }
  for (const char byte : fresh)
    piece.append(1, byte).append(byte == '\n' ? indent : 0, ' ');
  print_piece(piece);
}

bool log_printer::complete_answer(const json::value& entry) {
  const auto step = shown(entry, "step");
  const auto whole = trim(text_member(entry, "text"));
  auto& live = answers_[step];
  const auto start = live.printed.empty() ? std::string::npos : whole.find(live.printed);
  if (start == std::string::npos)
    return false;
  live.held_space.clear();
  write_on(step, whole.substr(start + live.printed.size()));
  end_line();
  // The stream was opened in the middle of the answer.
  if (start > 0)
    print_line(text_member(entry, "time"), step,
               fmt::format("that answer began with:\n{}", whole.substr(0, start)));
  return true;
}

} // namespace reeve::cli
