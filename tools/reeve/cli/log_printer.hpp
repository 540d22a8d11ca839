#pragma once

#include "tools/reeve/cli/invocation.hpp"

#include <map>
#include <optional>
#include <string>

namespace reeve::cli {

/// Prints a transcript's entries, and between them what models are writing, each word once.
class log_printer {
public:
  explicit log_printer(const invocation& cli) : cli_(&cli) {}

  /// An entry, or a `text` event.
  void take(const json::value& event);
  /// Call it before anything else is printed.
  void end_line();
  /// Why an output could not be printed whole. Nothing is printed after that.
  [[nodiscard]] const std::optional<failure>& problem() const { return problem_; }

private:
  struct live_answer {
    std::string printed;
    std::string held_space; ///< Held until a word follows, since the stored answer may be trimmed.
  };

  void write_on(const std::string& step, std::string_view text);
  /// Prints what the live text lacked. False if it is no part of the stored answer.
  bool complete_answer(const json::value& entry);

  /// Leaves an agent's output out of its ending if that repeats the answer just printed.
  json::value without_repeated_answer(json::value ending);

  const invocation* cli_;
  std::optional<failure> problem_;
  std::map<std::string, live_answer> answers_;      ///< By step.
  std::map<std::string, std::string> last_answers_; ///< By step, until that ends.
  std::optional<std::string> open_step_;            ///< Whose text the unfinished line holds.
};

} // namespace reeve::cli
