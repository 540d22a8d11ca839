#pragma once

#include "runtime/base/money.hpp"
#include "runtime/model/call.hpp"
#include "runtime/model/ids.hpp"

#include <vector>

/// A thread is a line of runs that share a working directory. What was said is kept with each run.
namespace reeve {

struct thread_cost {
  std::string automation; ///< Empty for replies to messages.
  money cost = 0;

  static auto fields(auto& self) { return std::tie(self.automation, self.cost); }
};

struct thread_waiter {
  run_id run;
  std::uint64_t number = 0;

  static auto fields(auto& self) { return std::tie(self.run, self.number); }
};

struct thread_record {
  thread_id id;
  std::string title;
  instant updated_at;
  std::uint64_t entries = 0; ///< Each is a row with the id of a run that was let in.
  std::optional<run_id> last_run;
  bool is_held = false; ///< By `last_run`.
  std::vector<thread_waiter> waiting;
  std::optional<run_id> last_own_work; ///< Its stimulus is that of the replies.
  bool archived = false;
  bool has_directory = false;
  std::vector<std::string> pull_requests;
  std::vector<thread_cost> costs;

  static auto fields(auto& self) {
    return std::tie(self.id, self.title, self.updated_at, self.entries, self.last_run, self.is_held,
                    self.waiting, self.last_own_work, self.archived, self.has_directory,
                    self.pull_requests, self.costs);
  }
};

/// The thread of one `thread.key`, or of one visitor to a chat.
struct keyed_thread {
  instant stamp;           ///< Of its id. The first run that enters it makes the thread.
  std::uint64_t runs = 0;  ///< The key is forgotten when the last of them is erased.
  bool is_tainted = false; ///< Outside data has started one of them.

  static auto fields(auto& self) { return std::tie(self.stamp, self.runs, self.is_tainted); }
};

/// What an agent was asked, and what it answered in the end.
struct exchange_record {
  std::string prompt;
  std::string author; ///< A member's email, or an automation's name.
  std::optional<instant> answered_at;
  std::string answer;
  std::vector<attached_file> files; ///< Those that came with the prompt.

  static auto fields(auto& self) {
    return std::tie(self.prompt, self.author, self.answered_at, self.answer, self.files);
  }
};

} // namespace reeve
