#include "runtime/steps/agent/opening.hpp"

#include "runtime/access/needs.hpp"
#include "runtime/agent/check_decision.hpp"
#include "runtime/agent/check_prompt.hpp"
#include "runtime/agent/conversation.hpp"
#include "runtime/agent/offers.hpp"
#include "runtime/agent/window.hpp"
#include "runtime/run/child_runs.hpp"
#include "runtime/run/controls.hpp"
#include "runtime/run/resources.hpp"
#include "runtime/run/run_thread.hpp"
#include "runtime/run/step_endings.hpp"
#include "runtime/run/tool_listings.hpp"
#include "runtime/steps/agent/agent.hpp"
#include "runtime/steps/agent/attaching.hpp"
#include "runtime/steps/agent/memory.hpp"
#include "runtime/steps/agent/thread_control.hpp"
#include "runtime/steps/shared/sandbox_plans.hpp"
#include "runtime/threads/history.hpp"

#include <algorithm>

namespace reeve {
namespace {

std::optional<std::vector<tool_facts>> granted_by(const active_step& step,
                                                  const tool_grant& grant) {
  if (grant.connector == sandbox_name) {
    auto tools = sandbox_tools();
    std::erase_if(tools, [&](const tool_facts& tool) {
      return !grant.tool.empty() && tool.name != grant.tool;
    });
    return tools;
  }
  if (grant.connector == automation_tools) {
    auto tool = automation_as_tool(step, grant.tool);
    return tool ? std::optional{std::vector{*std::move(tool)}} : std::nullopt;
  }
  const auto* entry = need(step, resource_kind::connector, grant.connector, grant.tool);
  if (entry == nullptr)
    return std::nullopt;
  if (grant.tool.empty())
    return tools_of(step, *entry);
  auto tool = tool_of(step, *entry, grant.tool);
  return tool ? std::optional{std::vector{*std::move(tool)}} : std::nullopt;
}

/// A reply goes on without the connectors that `used_by` keeps from it.
std::vector<tool_grant> grants_of_reply(const active_step& step, std::vector<tool_grant> grants) {
  std::erase_if(grants, [&](const tool_grant& grant) {
    const auto* entry = step.run.workspace.find(resource_kind::connector, grant.connector);
    const auto why =
        entry != nullptr ? why_may_not_call(step.run, *entry->connector) : std::nullopt;
    if (why)
      step.run.warn(step.address(), "some tools were left out: " + *why);
    return why.has_value();
  });
  return grants;
}

/// A check that names no tools has those of every connector that is ready for its use.
std::vector<tool_grant> grants_of(const active_step& step, const agent_step& agent) {
  auto& run = step.run;
  if (run.record.id.role() == run_role::reply)
    return grants_of_reply(step, agent.tools);
  if (run.record.id.role() != run_role::check || run.version().definition.autopilot()->tools)
    return agent.tools;
  std::vector<tool_grant> grants;
  for (const auto* entry : run.workspace.all(resource_kind::connector))
    if (unmet(run.workspace, entry->references, true).empty() &&
        !why_may_not_call(run, *entry->connector))
      grants.push_back({entry->record.name});
  return grants;
}

/// An agent without tools is offered none, since some models cannot take any; but a scheduled one
/// always has `other_thread_control`.
std::optional<tool_offer> own_tool_of(const run_state& run, bool has_tools) {
  if (run.record.id.role() == run_role::check)
    return finish_check_tool();
  if (run.record.id.role() == run_role::work && (has_tools || reaches_other_threads(run)))
    return thread_control_tool(reaches_other_threads(run));
  return std::nullopt;
}

std::optional<std::vector<offered_tool>> offers_for(const active_step& step,
                                                    const agent_step& agent) {
  const bool only_reads = step.run.record.id.role() == run_role::check;
  std::vector<offered_tool> offers;
  for (const auto& grant : grants_of(step, agent)) {
    auto tools = granted_by(step, grant);
    if (!tools)
      return std::nullopt;
    for (auto& tool : *tools) {
      const auto is_it = [&](const offered_tool& one) {
        return one.connector == grant.connector && one.tool == tool.name;
      };
      if (std::ranges::none_of(offers, is_it))
        offers.push_back({{{}, std::move(tool.description), std::move(tool.schema)},
                          grant.connector,
                          std::move(tool.name),
                          only_reads && tool.classed_as != action_class::read});
    }
  }
  name_offers(offers);
  for (auto& offered : offers)
    if (offered.is_withheld)
      offered.offer = {offered.offer.name};
  if (const auto own = own_tool_of(step.run, !offers.empty()))
    offers.push_back({*own, std::string{own_tools}, own->name});
  return offers;
}

/// A system message and a user's.
result<std::vector<chat_message>> first_messages(const active_step& step, const agent_step& agent,
                                                 const model_definition& model) {
  auto& run = step.run;
  if (run.record.id.role() == run_role::check)
    return open_check(run.version().definition, model, run.shown_stimulus());
  if (run.record.id.role() == run_role::reply) {
    auto said =
        load_existing<chat_line>(run.ctx.rows, keys::part(run.record.id, keys::run_part::message));
    record_prompt(step, said.text, std::move(said.author));
    return open_reply(std::move(said.text));
  }
  auto messages = open_conversation(agent.task, model, step.data().as(run_scope::view::masked),
                                    run.secrets.shown(run.shown_stimulus()), run.shown_trigger());
  if (messages) {
    auto prompt = messages->back().text;
    run.mask(prompt);
    record_prompt(step, std::move(prompt), run.record.automation);
  }
  return messages;
}

} // namespace

bool begin_conversation(const active_step& step, const agent_step& agent,
                        const model_definition& model) {
  auto& run = step.run;
  const auto offers = offers_for(step, agent);
  if (!offers)
    return false;
  auto messages = first_messages(step, agent, model);
  if (!succeeded(step, messages))
    return false;
  if (!offers->empty() && run.record.id.role() != run_role::check)
    messages->front().text += rules_for_tools;
  if (!offers->empty() && (agent.files || run.record.files > 0))
    messages->front().text += rule_for_files;
  if (agent.traits().uses_sandbox)
    messages->front().text += describe_sandbox(step);
  const auto& seat = run.record.thread;
  const auto history = seat && seat->continues ? recent_history(run.ctx.rows, seat->id, seat->entry,
                                                                room_for_input(model) / 3)
                                               : std::vector<chat_message>{};
  messages->insert(messages->begin() + 1, history.begin(), history.end());
  if (!attach_to_opening(step, agent, model, *messages))
    return false;
  run.ctx.rows.put(step.key(keys::run_part::offers), *offers);
  auto& talk = step.at.step.agent.emplace();
  for (auto& message : *messages) {
    run.mask(message.text);
    // The transcripts of earlier runs have the history.
    const bool is_new = &message == &messages->front() || &message == &messages->back();
    if (is_new)
      add_message(step, std::move(message));
    else
      store_message(step, talk.messages++, message);
  }
  talk.opening = talk.first_kept = talk.messages;
  return true;
}

} // namespace reeve
