#include "runtime/steps/table.hpp"

#include "runtime/steps/action.hpp"
#include "runtime/steps/agent/agent.hpp"
#include "runtime/steps/agent/side_runs.hpp"
#include "runtime/steps/call.hpp"
#include "runtime/steps/each/each.hpp"
#include "runtime/steps/fail.hpp"
#include "runtime/steps/files/file.hpp"
#include "runtime/steps/files/parse.hpp"
#include "runtime/steps/flow/choose.hpp"
#include "runtime/steps/flow/on_failure.hpp"
#include "runtime/steps/flow/parallel.hpp"
#include "runtime/steps/flow/repeat.hpp"
#include "runtime/steps/gate.hpp"
#include "runtime/steps/http/http.hpp"
#include "runtime/steps/library.hpp"
#include "runtime/steps/poll/reading.hpp"
#include "runtime/steps/respond/respond.hpp"
#include "runtime/steps/served_tool.hpp"
#include "runtime/steps/set.hpp"
#include "runtime/steps/shell.hpp"
#include "runtime/steps/state.hpp"
#include "runtime/steps/stop.hpp"
#include "runtime/steps/wait.hpp"

#include <array>

namespace reeve {
namespace {

/// A new kind of step is a line here. Messages list the kinds in this order.
// clang-format off
constexpr std::array kind_readers{
    &set_reader,
    &code_reader,
    &http_reader,
    &action_reader,
    &shell_reader,
    &agent_reader,
    &wait_reader,
    &each_reader,
    &choose_reader,
    &parallel_reader,
    &repeat_reader,
    &call_reader,
    &state_reader,
    &library_reader,
    &parse_reader,
    &file_reader,
    &respond_reader,
    &fail_reader,
    &stop_reader,
};
// clang-format on

constexpr step_table all_kinds{.readers = kind_readers,
                               .make_gate = make_gate,
                               .make_on_failure = make_on_failure,
                               .read_prompt = read_top_level_prompt,
                               .make_served_tool = make_served_tool,
                               .as_check = as_check,
                               .as_reply = as_reply,
                               .read_poll = read_poll_steps,
                               .as_poll = as_poll};

} // namespace

const step_table& step_kinds() {
  return all_kinds;
}

result<checked_automation, diagnostics> read_automation(const document& source,
                                                        const automation_rules& rules) {
  return read_automation(source, rules, all_kinds);
}

} // namespace reeve
