#pragma once

#include "runtime/base/time.hpp"
#include "runtime/expression/script.hpp"

#include <optional>

/// What a decision asks of a script worker, and what comes back. Evaluation changes nothing, so a
/// job may be run again, or dropped.
namespace reeve {

/// A value that scripts can read.
struct script_input {
  /// Where they find it, such as {"steps", "usage", "output"}. The first name is a variable, and
  /// the objects on the way have only the members that the task's inputs give them.
  std::vector<std::string> place;
  /// If it is empty, and so is `result_of`, there is only such an object at that place.
  std::string_view json;
  std::shared_ptr<const void> owner; ///< Keeps `json` alive.
  /// If not empty, every input of the workspace with this key has the same JSON, so a worker that
  /// has kept it need not be sent it again.
  std::string key;
  /// The value is the result of that earlier task of the job, and `json` is empty.
  std::optional<std::uint32_t> result_of;
};

/// One evaluation. It gets its own copy of its inputs, and sees nothing that another has left.
struct script_task {
  script_ptr code;
  std::vector<std::uint32_t> inputs; ///< Of the job. No value's place is inside another's.
  /// Tasks of one job that have the same number get the same random numbers and uuids.
  std::uint32_t draw = 0;
  duration cpu_limit = std::chrono::seconds{1};
  bool may_fail = false; ///< Otherwise its failure ends the job.
};

struct script_job {
  std::vector<script_input> inputs;
  std::vector<script_task> tasks;
  /// How many of the first tasks are needed. The others only work ahead: they are run for as long
  /// as that is quick and their results are small, and one that fails ends the job with no result.
  std::size_t needed = 0;
  instant now;                ///< What the clock shows throughout.
  bool only_compiles = false; ///< It checks the syntax, and a script that passes gives no JSON.
  bool is_large = false;      ///< An ordinary worker need not try it.

  [[nodiscard]] bool is_for_document() const {
    return !tasks.empty() && tasks.front().code->written_as == script::form::document;
  }
};

struct script_result {
  enum class ending : std::uint8_t {
    value,
    error,      ///< It did not compile, it threw, or JSON cannot hold what it gave.
    over_limit, ///< Of time, memory, stack or size; or its worker kept dying.
  };

  ending ended = ending::value;
  std::string json;
  std::string message;           ///< Unless it gave a value. It does not name the line.
  std::uint32_t line = 0;        ///< In the script's source, from 1; zero if it is not known.
  std::vector<std::string> logs; ///< One for each call of `console.log` or its kin.
};

/// One for each task, in order, as far as the job got. Large ones count against their pool's share
/// of memory for as long as they are held.
using script_results = std::shared_ptr<const std::vector<script_result>>;

} // namespace reeve
