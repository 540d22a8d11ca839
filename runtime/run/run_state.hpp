#pragma once

#include "runtime/run/run_secrets.hpp"

#include <algorithm>

namespace reeve {

namespace entries {
struct entry;
}

/// About how much memory a byte of JSON takes once it is parsed.
inline constexpr std::size_t parsed_bytes_for_byte = 5;

/// A run during one decision: its header, and whichever other rows the decision touches.
class run_state {
public:
  /// `is_stored` is false for a run that this decision makes.
  run_state(context& current, run_memo& kept, const automation_record& automation,
            run_record header, bool is_stored);

  context& ctx;
  run_memo& memo;
  run_record record;
  const workspace_view& workspace;
  const bool is_private;        ///< Of a thread that one member keeps to themselves.
  const std::uint32_t restores; ///< As in `automation_record`.
  run_secrets secrets{*this};
  /// The results of scripts, by `run_scope::key_of`. Each group is an object that has, under each
  /// script's name, a list of its value and then its masked value, if that differs.
  std::map<std::string, shared_value, std::less<>> script_results;
  std::vector<std::string> used_results; ///< `save` takes these out of the memo.
  /// An approver's changes are being tried, so a step that would fail throws `unfit_change`.
  bool is_revising = false;
  /// The decision must be stored before the next step, so it leaves that to the one after it.
  bool takes_no_step = false;
  /// A ledger or a thread may not respond soon. It stays set for as long as the run has a timer.
  bool may_wait_long = record.timer_due != never;
  bool is_put_off = false; ///< This decision leaves its next step until the disk has room.
  bool has_just_replied = false;

  /// For call_room.cpp.
  struct {
    bool is_used_up = false;
    const cursor* woken = nullptr;
  } room;

  /// The version that the run began with.
  const automation_version& version();
  /// Today's version, whose guardrails, autonomy and daily cap bind the run as well.
  const automation_version& current_version();
  /// Who made the automation, unless they have left.
  [[nodiscard]] const member_record* creator() const { return workspace.find_member(creator_); }

  /// The list of steps inside the first `depth` items of `nest`.
  const std::vector<step>& steps_within(const std::vector<item_place>& nest, std::size_t depth);
  const step& step_at(const cursor& at) {
    return steps_within(at.nest, at.nest.size()).at(at.position);
  }
  /// Whether the cursor has passed the last step of its list.
  bool is_at_end(const cursor& at);
  /// The step that has `nest[depth]` as one of its items.
  const step& outer_step(const std::vector<item_place>& nest, std::size_t depth) {
    return steps_within(nest, depth).at(nest[depth].position);
  }
  std::string outer_address(const std::vector<item_place>& nest, std::size_t depth) {
    return address_within(nest, depth, outer_step(nest, depth).id);
  }
  /// Whether the cursor's calls count toward `budget.execution`.
  bool is_execution(const cursor& at);
  /// The address of the step `id` in the list at that depth, such as `loop[3].send`.
  std::string address_within(const std::vector<item_place>& nest, std::size_t depth,
                             std::string_view id);

  [[nodiscard]] std::optional<step_record> find_step(const std::string& address) const;
  /// Null unless this decision has changed the step.
  [[nodiscard]] const step_record* changed_step(const std::string& address) const;
  /// What is done to the result is stored by `save`.
  step_record& edit_step(const std::string& address);
  step_record& put_step(const std::string& address, step_record step);

  const json::value& stimulus();
  const json::value& trigger();
  /// Both as people and models may see them.
  const json::value& shown_stimulus();
  const json::value& shown_trigger();

  /// Adds to the transcript. `step` is an address, or empty for the run as a whole.
  void note(std::string step, const entries::entry& entry);
  /// Tells people of something that did not stop the run. Masks `message`.
  void warn(const std::string& step, std::string message);
  /// For what people or models will see, before it is shortened.
  void mask(auto& text_or_value) { secrets.all().hide(text_or_value); }
  /// Tells the automation's trust record.
  void report(trust_report::event what, std::optional<action_class> classed_as);

  /// Cancelled or failing, and only waiting for its calls to close.
  [[nodiscard]] bool stopping() const {
    return record.status == run_status::pending_cancel || record.failing;
  }
  /// The first cursor that passes the test, or null.
  template <class Test>
  cursor* find_cursor(Test test) {
    const auto found = std::find_if(record.cursors.begin(), record.cursors.end(), test);
    return found == record.cursors.end() ? nullptr : &*found;
  }
  [[nodiscard]] bool has_open_call() const {
    return std::ranges::any_of(record.cursors, &cursor::has_open_call);
  }
  cursor* first_in(step_phase phase) {
    return find_cursor([phase](const cursor& at) { return at.step.phase == phase; });
  }
  /// Lets every cursor that is `in_line` try again.
  void wake_calls_in_line();
  /// What this decision will write, roughly.
  [[nodiscard]] std::size_t pending_bytes() const;

  /// Writes what changed, and gives what the run's automation must be told.
  std::optional<run_report> save();

private:
  void load_payload();
  shared_value trigger_of(const payload_record& payload);
  void announce_ending();
  void update_status();
  void update_clocks();
  void update_timer();

  std::uint32_t current_version_number_;
  std::uint64_t creator_;
  version_ptr version_;
  version_ptr current_version_;
  std::optional<run_status> stored_status_;
  std::map<std::string, step_record> changed_steps_;
  transcript_chunk transcript_;
};

/// Parses `stored`, or takes the node's copy if it is in blobs. `reading` names how it is read.
shared_value parsed_value(context& ctx, const large_text& stored, std::string_view reading,
                          const std::function<json::value()>& parse);
/// The same for a payload's body. `origin` is its bytes, or the sealed text that it came from.
shared_value parsed_body(context& ctx, const large_text& origin, const stored_body& body);

/// What templates see as `trigger`.
json::value trigger_to_json(const trigger_facts& trigger, const payload_record& payload);

} // namespace reeve
