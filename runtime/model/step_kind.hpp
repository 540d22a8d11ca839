#pragma once

#include "runtime/model/step.hpp"

#include <functional>
#include <span>

namespace reeve {

/// How often a step's nested lists run.
enum class nesting : std::uint8_t {
  branches, ///< Each at most once. A nested step's address is such as `route.reply`.
  rounds,   ///< One list, again and again: `poll[3].check`.
  items,    ///< One list, once for each `item`: `loop[3].send`.
};

/// What the rest of Reeve must know about a step, without knowing its kind.
struct step_traits {
  /// It makes calls of its own, so `retry`, `idempotent` and `on_interrupt` apply to it.
  bool makes_calls = false;
  /// It needs no time, so the transcript shows only its end.
  bool is_instant = false;
  /// A model picks its calls and writes its output.
  bool is_agent = false;
  /// An agent outside Reeve picks its call.
  bool serves_agent = false;
  /// It may change the files in the run's working directory.
  bool uses_sandbox = false;
  /// It does nothing but ask for approval, so skipping it is the riskier choice for its `if`.
  bool only_asks = false;
  /// It exists to keep the run from going on, so a retry tests its `if` again if that was edited.
  bool ends_run = false;
  /// It sleeps until a date, which stays as it is when the clock is set back.
  bool waits_for_date = false;
  /// Its wait does not depend on earlier steps' output, so a retry need not wait again.
  bool is_fixed_wait = false;
  /// Its output is the result of its one script, and it does nothing else.
  bool is_script = false;
  /// An approver can change what it sends or gives.
  bool takes_edits = false;
  bool takes_idempotency_key = false;
  /// It has `once_by`, whose keys go by its id.
  bool keeps_keys = false;
  /// It answers the request that started the run.
  bool responds = false;
  nesting nests = nesting::branches;

  /// Such a step gives its run a thread, and its calls count toward `budget.execution`.
  [[nodiscard]] bool is_execution() const { return is_agent || uses_sandbox; }
};

/// Steps that are nested in another step.
struct step_list {
  std::string path; ///< Within the outer step, such as `each.steps`. Empty for `on_failure`.
  std::vector<step> steps;
};

struct named_connector {
  std::string name;
  std::string path; ///< Within the step that names it, such as `action.connector`.
};

/// In floating point, since loops multiply it.
using wait_length = std::chrono::duration<double, duration::period>;

/// The part of a step that depends on its kind. This class has what can be asked without a run, and
/// `runnable_step` adds how the step runs. All runs of a version share it, so it never changes.
class step_kind {
public:
  step_kind(const step_kind&) = delete;
  step_kind& operator=(const step_kind&) = delete;
  virtual ~step_kind() = default;

  [[nodiscard]] virtual step_traits traits() const { return {}; }
  /// Says what the step does, in a few words for its automation's watcher.
  [[nodiscard]] virtual std::string describe(const step& spec) const { return spec.id; }
  /// The connectors that the step itself may call, apart from those of nested steps.
  [[nodiscard]] virtual std::vector<named_connector> connectors() const { return {}; }
  /// How long the step is sure to wait, as far as the definition tells.
  [[nodiscard]] virtual wait_length fixed_wait() const { return {}; }

  [[nodiscard]] virtual std::span<const step_list> lists() const { return {}; }
  /// The list that a nested cursor follows, by the `index` of its `item_place`.
  [[nodiscard]] virtual const std::vector<step>& list_for(std::uint32_t index) const;

private:
  // Nothing else can derive from this class, so a run can take any kind for a `runnable_step`.
  friend class runnable_step;
  step_kind() = default;
};

/// Null if the step is of another kind. It is for a kind's own module; others ask `step_kind`.
template <class Kind>
const Kind* kind_if(const step& spec) {
  return dynamic_cast<const Kind*>(spec.kind.get());
}

/// The first step that passes the test, nested ones included, or null.
const step* first_step_where(std::span<const step> steps,
                             const std::function<bool(const step&)>& test);

/// `path` is the step's own in the definition, such as `steps[1].each.steps[0]`.
using step_visitor = std::function<void(const step& spec, const std::string& path)>;
/// Visits every step, nested ones included, in the order in which they are written.
void for_each_step(std::span<const step> steps, const step_visitor& visit);

/// How long the steps are sure to wait in all. Steps with an `if` may exclude each other, so only
/// the longest of those counts.
wait_length fixed_wait_of(std::span<const step> steps);

} // namespace reeve
