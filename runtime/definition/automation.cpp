#include "runtime/definition/automation.hpp"

#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"
#include "runtime/definition/agent_setup.hpp"
#include "runtime/definition/callers.hpp"
#include "runtime/definition/resource.hpp"
#include "runtime/definition/sections.hpp"
#include "runtime/definition/served_tools.hpp"

#include <array>

namespace reeve {
namespace {

using namespace reading;

constexpr std::string_view prompt_step_id = "agent";
constexpr std::array<std::string_view, 6> added_by_get{"state",      "next_run_at", "last_run",
                                                       "last_check", "last_poll",   "stats"};
constexpr std::array<std::string_view, 3> overflow_names{"queue", "skip", "cancel_previous"};

/// Keys such as `x-defaults` are a place for YAML anchors, which are expanded by now.
void drop_anchor_holders(json::value& top) {
  if (!top.is_object())
    return;
  json::object kept;
  for (auto& entry : top.get_object())
    if (!entry.key().starts_with("x-"))
      kept.emplace(entry.key(), std::move(entry.value()));
  top = std::move(kept);
}

/// What is read back from the store has no lines, and passed its tests when it was saved.
bool is_being_saved(const document& source) {
  return !source.lines.empty();
}

/// What is being saved never ticks faster than once a second, unless the server asks for that.
duration least_period(const document& source, const automation_rules& rules) {
  const bool unlimited = rules.min_interval == duration::zero();
  return unlimited && is_being_saved(source) ? std::chrono::seconds{1} : rules.min_interval;
}

bool is_blank(const field& source) {
  if (!source)
    return true;
  const auto& value = source.value();
  return value.is_array() ? value.get_array().empty()
                          : is_text(value) && trim(value.get_string()).empty();
}

step read_prompt(object_reader& top, const field& prompt, const step_table& kinds,
                 step_standings& standings) {
  step made{.id = std::string{prompt_step_id}};
  made.scripts.name = made.id;
  made.kind = kinds.read_prompt(top, prompt, {.steps = &standings, .scripts = &made.scripts});
  standings.insert_or_assign(made.id, step_standing::finished);
  return made;
}

void read_on_failure(const field& source, const step_table& kinds, step_standings& standings,
                     automation_definition& automation) {
  if (is_blank(source) || automation.steps.empty())
    return;
  if (standings.contains(on_failure_id))
    source.refuse("a step has the id `on_failure` too; give that step another");
  auto steps =
      read_step_list(source, {.kinds = &kinds, .standings = &standings, .after_failure = true});
  automation.steps.push_back({.id = std::string{on_failure_id},
                              .kind = kinds.make_on_failure(std::move(steps)),
                              .kind_name = on_failure_id});
  automation.has_on_failure = true;
}

std::vector<step> read_work(object_reader& top, const field& steps, const step_table& kinds,
                            step_standings& standings) {
  const auto prompt = top.get("prompt");
  if (!is_blank(steps)) {
    if (!is_blank(prompt))
      prompt.refuse("give either `prompt` or `steps`; among steps, a prompt is an `agent` step");
    top.misplaced("model", "goes in the `agent` step that uses it");
    if (const auto tools = top.get_unlisted("tools"); !is_blank(tools))
      tools.refuse("`tools` goes in the `agent` step that uses them");
    return read_step_list(steps, {&kinds, &standings});
  }
  if (!is_blank(prompt))
    return {read_prompt(top, prompt, kinds, standings)};
  top.get("model").text();
  read_tool_grants(top.get("tools"));
  prompt.warn("there is no `prompt` and there are no `steps`, so every run will fail");
  return {};
}

std::optional<concurrency_rule> read_concurrency(const field& source) {
  if (!source)
    return std::nullopt;
  if (is_number(source.value()))
    source.value() = json::object{{"limit", source.value()}};
  object_reader keys{source};
  concurrency_rule rule;
  rule.limit = keys.get_or_fill("limit", 1).count(1, limits::queued_runs).value_or(1);
  const auto key = keys.get("key");
  refuse_bare_path(key);
  rule.key = read_text_template(key, {});
  rule.on_limit = keys.get_or_fill("on_limit", json::value(overflow_names[0]))
                      .choice_or(overflow_names, rule.on_limit);
  keys.finish();
  return rule;
}

std::optional<debounce_rule> read_debounce(const field& source) {
  if (!source)
    return std::nullopt;
  object_reader keys{source};
  debounce_rule rule;
  rule.quiet = keys.require("for").positive_span().value_or(duration{});
  rule.collects = keys.get("collect").flag().value_or(false);
  const auto key = keys.get("key");
  refuse_bare_path(key);
  rule.key = read_text_template(key, {});
  keys.finish();
  return rule;
}

void read_labels(object_reader& top, automation_definition& automation) {
  const auto title = top.get_or_fill("title", json::string_view{automation.name}).text();
  automation.title = title && !trim(*title).empty() ? *title : automation.name;
  automation.description = top.get("description").text().value_or("");
  automation.run_title = read_text_template(top.get("run_title"), {});
}

} // namespace

result<checked_automation, diagnostics>
read_automation(const document& source, const automation_rules& rules, const step_table& kinds) {
  review found{source};
  drop_anchor_holders(found.root().value());
  object_reader top{found.root()};
  automation_definition automation;
  automation.name = read_identity(top, automation_kind, rules.name);
  read_labels(top, automation);
  automation.enabled = top.get_or_fill("enabled", true).flag().value_or(true);
  read_stimulus(top, least_period(source, rules), kinds, automation);

  step_standings standings;
  const auto steps = top.get("steps");
  const auto on_failure = top.get("on_failure");
  const bool is_surveyed = survey_steps(steps, on_failure, kinds, standings);
  if (auto* served = std::get_if<mcp_stimulus>(&automation.stimulus))
    automation.steps = {read_served_tools(top, *served, kinds, standings)};
  else if (is_surveyed)
    automation.steps = read_work(top, steps, kinds, standings);
  automation.output_scripts.name = "$output";
  if (const auto output = top.get("output"))
    automation.output =
        read_value_template(output, {.steps = &standings, .scripts = &automation.output_scripts});
  read_on_failure(on_failure, kinds, standings, automation);

  automation.autonomy = read_autonomy(top);
  const auto guardrails = top.get("guardrails");
  automation.guardrails = read_guardrails(guardrails);
  if (!automation.guardrails.empty())
    automation.written_guardrails = to_json(guardrails.value());
  automation.budget = read_budget(top);
  if (is_being_saved(source) && !automation.steps.empty())
    check_fixed_waits(top.get_unlisted("steps"), automation.steps, automation.budget.wall_clock);
  automation.sandbox = read_sandbox(top.get("sandbox"));
  automation.concurrency = read_concurrency(top.get("concurrency"));
  const auto debounce = top.get("debounce");
  automation.debounce = read_debounce(debounce);
  if (debounce && automation.poll() != nullptr)
    debounce.refuse("each new item of a poll starts its own run, so there is nothing to debounce");
  check_page(top, automation);
  note_responding(top, automation);
  automation.retention = top.get("retention").positive_span();

  for (const auto key : added_by_get)
    top.drop(key);
  for (const std::string_view key : {"instructions", "message"})
    top.misplaced(key, "goes in an `agent` step, under `steps`");
  top.misplaced("trigger", "is called `stimulus` in a definition");
  top.finish();
  return std::move(found).conclude(std::move(automation));
}

} // namespace reeve
