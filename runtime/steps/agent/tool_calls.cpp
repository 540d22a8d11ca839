#include "runtime/steps/agent/tool_calls.hpp"

#include "runtime/agent/offers.hpp"
#include "runtime/agent/window.hpp"
#include "runtime/api/entries.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/base/file_value.hpp"
#include "runtime/base/text.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/run/approvals.hpp"
#include "runtime/run/step_endings.hpp"
#include "runtime/steps/agent/memory.hpp"
#include "runtime/steps/shared/sandbox_plans.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

using keys::run_part;

constexpr std::size_t most_calls_in_turn = 64;
constexpr std::ptrdiff_t most_equal_failures = 3;

chat_message result_message(std::string call_id, std::string text, bool is_error) {
  return {
      .role = "tool", .text = std::move(text), .call_id = std::move(call_id), .is_error = is_error};
}

void open_tool_call(const active_step& agent, const picked_call& picked, tool_place place) {
  auto& run = agent.run;
  auto& talk = agent.at.step.agent.value();
  place.in_sandbox =
      picked.connector == sandbox_name || pushes_commits(run, picked.connector, picked.tool);
  const active_step call{
      run, run.record.cursors.emplace_back(cursor{
               .nest = agent.at.nest,
               .position = agent.at.position,
               .deadline = agent.at.deadline,
               .step = {.address = fmt::format("{}[{}]", agent.address(), talk.calls_made++)},
               .tool = place})};
  ++talk.calls_open;
  run.put_step(call.address(), {.started_at = call.time()});
  run.ctx.rows.put(call.key(run_part::picked_call), picked);
  note_tool_call(call, picked);
}

std::string text_for_model(run_state& run, const step_record& record) {
  std::string output;
  // A `sensitive` agent's results are hidden from people, but it needs them itself.
  if (!record.output.empty()) {
    const auto value = record.sensitive
                           ? run.secrets.shown(run.secrets.open_output(record.sealed_output))
                           : stored_json(run.ctx.rows, record.output);
    output = to_display(value);
    if (run.record.files > 0 && !files_in(value).empty())
      output += rule_for_files;
  }
  if (record.status == step_status::skipped)
    return record.withheld
               ? fmt::format("Not made: {}. Go on as a real run would.", record.reason)
               : (record.outcome_unknown ? "Not confirmed: " : "Not sent: ") + record.reason;
  if (record.error.empty())
    return output.empty() ? "Done." : output;
  return record.error.ends_with(output) ? "Error: " + record.error
                                        : fmt::format("Error: {}\n{}", record.error, output);
}

/// The model cannot mend these failures, or might repeat a write that has already happened.
bool ends_the_agent(const run_error& error, const step_record& record) {
  return is_out_of_money(error.cause) || error.cause == error_cause::not_configured ||
         record.outcome_unknown;
}

std::string digest_of(const picked_call& picked) {
  constexpr std::size_t digest_bytes = 8;
  const auto arguments = parse_json(picked.arguments);
  return sha256(picked.name + '\0' + (arguments ? to_json(*arguments) : picked.arguments) +
                picked.sealed_arguments)
      .substr(0, digest_bytes);
}

/// A call counts once in a turn, since the model has not yet seen that it fails.
void count_failure(agent_progress& talk, const picked_call& picked, const run_error& error) {
  const auto digest = digest_of(picked);
  auto in_this_turn = digest + std::to_string(talk.turns);
  auto& failed = talk.failed_calls;
  if (std::find(failed.begin(), failed.end(), in_this_turn) != failed.end())
    return;
  if (failed.size() == most_calls_in_turn * most_equal_failures)
    failed.erase(failed.begin());
  failed.push_back(std::move(in_this_turn));
  const auto is_same = [&](const std::string& one) { return one.starts_with(digest); };
  if (std::count_if(failed.begin(), failed.end(), is_same) >= most_equal_failures && !talk.failure)
    talk.failure = {error_cause::step_error,
                    fmt::format("the agent repeated the same failing call of {} {} times: {}",
                                shorten(picked.name, 100), most_equal_failures, error.message),
                    error.step};
}

/// After a write, any call that failed before may work.
void forget_failures(agent_progress& talk, const picked_call& picked, bool wrote) {
  std::erase_if(talk.failed_calls, [&, digest = digest_of(picked)](const std::string& one) {
    return wrote || one.starts_with(digest);
  });
}

/// Once an agent is bound to fail, nobody is asked and nothing begins on its behalf.
void drop_waiting_calls(const active_step& agent) {
  auto& run = agent.run;
  run.record.cursors.remove_if([&](cursor& at) {
    if (!at.tool || at.nest != agent.at.nest || at.has_open_call())
      return false;
    withdraw_approval(run, at);
    close_step(run, at.step.address, step_status::cancelled);
    --agent.at.step.agent.value().calls_open;
    return true;
  });
}

} // namespace

void note_tool_call(const active_step& step, const picked_call& picked) {
  const auto arguments = parse_json(picked.arguments);
  step.note(entries::tool_call{
      .id = picked.id,
      .name = to_display(step.run.secrets.shown(json::value(picked.name))),
      .connector = picked.connector,
      .tool = picked.tool,
      .arguments = to_json(arguments ? *arguments : json::value(picked.arguments))});
}

void open_tool_calls(const active_step& agent, const std::vector<tool_call>& calls,
                     std::size_t room) {
  auto& rows = agent.run.ctx.rows;
  auto& talk = agent.at.step.agent.value();
  const auto offers = load_existing<std::vector<offered_tool>>(rows, agent.key(run_part::offers));
  const auto result_bytes = static_cast<std::uint32_t>(room_for_result(room, calls.size()));
  for (const auto& made : calls) {
    const auto number = talk.messages++;
    if (talk.calls_open == most_calls_in_turn) {
      store_message(
          agent, number,
          result_message(made.id,
                         fmt::format("Error: not made, since a turn may make {} calls at most.",
                                     most_calls_in_turn),
                         true));
      continue;
    }
    picked_call picked{
        .id = made.id, .name = made.name, .arguments = masked_arguments(agent.run, made.arguments)};
    if (is_sensitive(agent))
      picked.arguments = hidden_credential;
    if (picked.arguments != made.arguments)
      picked.sealed_arguments = agent.run.ctx.node.sealer().seal(made.arguments);
    for (const auto& offered : offers)
      if (offered.offer.name == made.name)
        std::tie(picked.connector, picked.tool) = std::tie(offered.connector, offered.tool);
    // Even where this tool was not offered, its own refusal tells the model more.
    if (made.name == thread_control_name)
      std::tie(picked.connector, picked.tool) = std::pair{own_tools, thread_control_name};
    open_tool_call(agent, picked, {number, result_bytes});
  }
  if (calls.size() > most_calls_in_turn)
    agent.run.warn(agent.address(),
                   fmt::format("the model made {} calls in one turn, and only the first {} count",
                               calls.size(), most_calls_in_turn));
  agent.at.step.phase = step_phase::looping;
}

void finish_tool_call(const active_step& agent, const active_step& call,
                      const std::optional<run_error>& error) {
  auto& run = call.run;
  auto& talk = agent.at.step.agent.value();
  const auto picked = call_of(call);
  const auto place = call.at.tool.value();
  store_message(
      agent, place.result_message,
      result_message(picked.id,
                     cut_for_model(text_for_model(run, call.record()), place.result_bytes),
                     error.has_value()));
  if (error && ends_the_agent(*error, call.record()))
    talk.failure = error;
  else if (error)
    count_failure(talk, picked, *error);
  else
    forget_failures(talk, picked, !call.progress().last.is_read());
  --talk.calls_open;
  run.record.cursors.remove_if([gone = &call.at](const cursor& at) { return &at == gone; });
  if (talk.failure)
    drop_waiting_calls(agent);
  if (talk.calls_open == 0)
    agent.at.step.phase = step_phase::ready;
  else // One may wait for the sandbox, or to see how this write ended.
    run.wake_calls_in_line();
}

picked_call call_of(const active_step& call) {
  return load_existing<picked_call>(call.run.ctx.rows, call.key(run_part::picked_call));
}

std::string masked_arguments(run_state& run, const std::string& arguments) {
  auto parsed = parse_json(arguments);
  const bool is_json = static_cast<bool>(parsed);
  guarded_value data{is_json ? *std::move(parsed) : json::value(arguments)};
  run.secrets.guard(data);
  if (!data.masked)
    return arguments;
  return is_json ? to_json(*data.masked) : to_display(*data.masked);
}

} // namespace reeve
