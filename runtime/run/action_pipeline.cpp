#include "runtime/run/action_pipeline.hpp"

#include "runtime/agent/cost.hpp"
#include "runtime/api/entries.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"
#include "runtime/run/approvals.hpp"
#include "runtime/run/attempts.hpp"
#include "runtime/run/batch_approvals.hpp"
#include "runtime/run/call_digest.hpp"
#include "runtime/run/call_room.hpp"
#include "runtime/run/controls.hpp"
#include "runtime/run/idempotency_keys.hpp"
#include "runtime/run/judge.hpp"
#include "runtime/run/restored_runs.hpp"
#include "runtime/run/runnable_step.hpp"
#include "runtime/run/spending.hpp"
#include "runtime/run/step_endings.hpp"
#include "runtime/run/writes_in_doubt.hpp"
#include "runtime/webhook/chains.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

using namespace std::chrono_literals;

constexpr duration usual_timeout = 60s;
constexpr std::size_t longest_named_url = 200;
constexpr std::size_t longest_noted_part = std::size_t{64} * 1024;
constexpr std::string_view asked_again =
    "It has made this very call before, was told so, and wants to make it again.";

/// A file takes longer: at a megabyte a second, and one that is fetched may be of any size.
duration usual_timeout_of(const call& request) {
  if (std::holds_alternative<library_request>(request))
    return usual_timeout + std::chrono::seconds{limits::file_bytes / limits::megabyte};
  const auto* http = std::get_if<http_request>(&request);
  if (http == nullptr)
    return usual_timeout;
  std::uint64_t bytes = http->as_file == large_replies::all ? limits::file_bytes : 0;
  for (const auto& file : http->files)
    bytes += file.contents.size;
  return usual_timeout + std::chrono::seconds{bytes / limits::megabyte};
}

void hide_secrets(run_secrets& secrets, action& planned) {
  auto& facts = planned.facts;
  guarded_value arguments{std::move(facts.args), std::move(facts.masked_args)};
  secrets.guard(arguments);
  facts.args = std::move(arguments.value);
  facts.masked_args = std::move(arguments.masked);
  // The fixed labels of the action are never masked, even if a secret happens to equal one.
  for (auto& entry : planned.shown)
    if (entry.key() != "type" && entry.key() != "class" && entry.key() != "method")
      entry.value() = secrets.shown(std::move(entry.value()));
}

/// Lists the guardrails that cannot test a hidden value as a part of what is approved, so that an
/// approval from before such a guardrail was added does not count for it.
void name_untested_guardrails(const active_step& step, action& planned) {
  if (!planned.facts.masked_args)
    return;
  json::array rules;
  for (const auto& owned : guardrails_of(step.run))
    if (tests_what_it_may_not(owned, planned.facts))
      rules.emplace_back(owned.rule->rule);
  if (!rules.empty())
    planned.shown["untested_guardrails"] = std::move(rules);
}

std::string show(const active_step& step, action& planned) {
  hide_secrets(step.run.secrets, planned);
  name_untested_guardrails(step, planned);
  return to_json(planned.shown);
}

gate::ruling rule_on(const active_step& step, const action& planned, std::string_view shown,
                     bool is_repeated) {
  auto given = consent_for(step, shown);
  given.needs_approval |= is_repeated;
  auto in_force = controls_for(step, planned.facts);
  if (planned.prelude) {
    auto first = gate::judge({in_force.guardrails}, *planned.prelude,
                             {.cleared_rules = given.cleared_rules});
    if (!std::holds_alternative<gate::clearance>(first))
      return first;
  }
  given.needs_approval &= !planned.goes_on;
  const bool may_ask =
      in_force.level != autonomy_level::automatic || !in_force.ask_me_before.empty();
  given.covered = planned.goes_on || (may_ask && is_covered(step, planned));
  return gate::judge(in_force, planned.facts, given);
}

std::string describe_block(const gate::block& blocked) {
  return fmt::format("blocked by the guardrail \"{}\": {}; to allow this, change the {}'s "
                     "`guardrails`",
                     blocked.rule, blocked.why, blocked.owner);
}

/// Such as `shop.refund`, or `DELETE https://shop.example/orders/7`.
std::string label_of(const action& planned) {
  const auto text = [&](std::string_view key) {
    const auto* value = planned.shown.if_contains(key);
    return value != nullptr ? to_display(*value) : "";
  };
  if (!text("tool").empty())
    return fmt::format("{}.{}", text("connector"), text("tool"));
  if (text("url").empty())
    return "the command";
  return fmt::format("{} {}", text("method"), shorten(text("url"), longest_named_url));
}

void record_only(const active_step& step, const gate::ruling& ruling, std::string_view shown) {
  using outcome = std::pair<std::string_view, std::string>;
  const auto [would, reason] = std::visit(
      overloaded{
          [](const gate::block& blocked) {
            return outcome{"block", describe_block(blocked)};
          },
          [](const gate::deny& denied) {
            return outcome{"deny", denied.why};
          },
          [](const gate::ask& asked) {
            return outcome{"ask", asked.why.empty() ? "the step has an `approval`" : asked.why};
          },
          [](const auto& /*cleared*/) {
            return outcome{"run", {}};
          }},
      ruling);
  const auto masked = step.run.secrets.in_message(reason);
  entries::rehearsed entry{.would = would, .action = shown};
  if (!masked.empty())
    entry.reason = masked;
  step.note(entry);
  withhold_step(step,
                fmt::format("a dry run only records this action; a real run would {} {}{}{}", would,
                            would == "ask" ? "first" : "it", reason.empty() ? "" : ": ", reason));
}

void refuse(const active_step& step, error_cause cause, std::string_view rule, std::string message,
            std::string_view shown) {
  message = step.run.secrets.in_message(std::move(message));
  step.note(entries::verdict{.allow = false, .rule = rule, .reason = message, .action = shown});
  step_failed(step, cause, std::move(message));
}

void ask(const active_step& step, const action& planned, std::string shown, std::string why) {
  question asked{approval_kind::step,
                 std::move(shown),
                 std::move(why),
                 planned.facts.classed_as,
                 {planned.facts.natural_class, planned.facts.classed_as}};
  if (step.at.tool) {
    const auto picked = runnable(step.spec).called_tool(step);
    asked.kind = approval_kind::tool_call;
    asked.why =
        fmt::format("The agent of step {} wants to call {}{}{}. {}", step.spec.id, picked.connector,
                    picked.connector == automation_tools ? "" : ".", picked.tool, asked.why);
  }
  if (step.run.record.dry_run)
    pass_approval(step, asked);
  else
    ask_approval(step, std::move(asked));
}

void note_call(const active_step& step, json::object shown) {
  // A `sensitive` agent's arguments are its own words. Only an approver is shown them.
  if (auto* arguments = shown.if_contains("args");
      arguments != nullptr && step.at.tool && is_sensitive(step))
    *arguments = hidden_credential;
  for (auto& entry : shown)
    if (const auto text = to_json(entry.value()); text.size() > longest_noted_part)
      entry.value() = shorten(text, longest_noted_part);
  step.note(entries::call{.attempt = step.record().attempts, .request = to_json(shown)});
}

/// A node lets one command at a time make a directory's clone, but knows nothing of another's.
bool may_clash_with_other_node(const active_step& step, const action& planned) {
  const auto* request = std::get_if<sandbox_request>(&planned.request);
  const auto is_elsewhere = [&](const cursor& at) {
    const auto& call = at.step.call.last;
    return at.step.phase == step_phase::calling && call.in_sandbox &&
           call.epoch != step.run.ctx.lease.epoch;
  };
  return request != nullptr && request->repo && step.run.find_cursor(is_elsewhere) != nullptr;
}

void reserve_and_launch(const active_step& step, gate::clearance cleared, action planned,
                        std::string_view shown) {
  auto& run = step.run;
  if (may_clash_with_other_node(step, planned)) {
    step.at.step.phase = step_phase::in_line;
    return;
  }
  call_record what{.classed_as = planned.facts.classed_as,
                   .idempotent = planned.idempotent,
                   .in_sandbox = std::holds_alternative<sandbox_request>(planned.request)};
  auto timeout =
      timeout_for(step, what.in_sandbox ? duration{24h} : usual_timeout_of(planned.request));
  const auto rate = what.in_sandbox ? run.workspace.settings.sandbox_per_hour : 0;
  const auto price = what.in_sandbox
                         ? price_range{cost_of_time(std::min<duration>(timeout, 1s), rate),
                                       cost_of_time(timeout, rate)}
                         : price_range{planned.cost, planned.cost};
  const auto paid = reserve(step, price);
  auto room = paid ? claim_room(step, needs_of_call(planned.request)) : nullptr;
  if (!room)
    return;
  what.cut_down = paid->amount() < price.most;
  if (what.cut_down)
    timeout = time_for(paid->amount(), rate);
  if (what.in_sandbox)
    run.record.sandbox_of = run.record.directory();
  remember_request(step, planned, shown);
  if (auto* request = std::get_if<http_request>(&planned.request)) {
    what.party = request->method;
    if (!what.is_read() && !find_header(request->headers, "idempotency-key"))
      request->headers.emplace_back("Idempotency-Key",
                                    idempotency_key(step, [&] { return digest_of_call(planned); }));
    if (class_of_method(request->method) != action_class::read)
      add_depth_header(request->headers, run.record.trigger.depth);
  }
  launch(step, gate::issue(cleared, *paid, std::move(planned.request), timeout), std::move(room),
         std::move(what));
  note_call(step, std::move(planned.shown));
}

} // namespace

std::string check_revised(const active_step& step, action planned, bool is_own) {
  if (is_own)
    std::ignore = apply_own_key(step, planned);
  auto shown = show(step, planned);
  // A judge is asked once the step goes on.
  auto rules = guardrails_of(step.run);
  std::erase_if(rules, [](const owned_rule& owned) { return owned.rule->judged; });
  const auto ruling = gate::judge({std::move(rules)}, planned.facts, {});
  if (const auto* blocked = std::get_if<gate::block>(&ruling))
    step_failed(step, error_cause::guardrail,
                fmt::format("{} would be {}", label_of(planned), describe_block(*blocked)));
  return shown;
}

void act(const active_step& step, action planned, repetition_test is_repetition) {
  planned.idempotent = step.spec.idempotent.value_or(planned.idempotent);
  if (!apply_own_key(step, planned))
    return;
  auto shown = show(step, planned);
  if (ask_open_doubt(step, planned, shown))
    return;
  const auto repeated = is_repetition != nullptr ? is_repetition(step, planned) : repetition::none;
  if (repeated == repetition::dealt_with)
    return;
  const bool is_repeated = repeated == repetition::insisted_on;
  auto ruling = rule_on(step, planned, shown, is_repeated);
  if (const auto* open = std::get_if<gate::consult>(&ruling)) {
    auto refusal = consult_judge(step, *open);
    if (!refusal)
      return;
    ruling = open->why_ask.empty()
                 ? gate::ruling{gate::block{open->rule, open->owner, *std::move(refusal)}}
                 : gate::ask{fmt::format("{}, and {}", open->why_ask, *refusal)};
  }
  if (step.run.record.dry_run && planned.changes_the_outside())
    return record_only(step, ruling, shown);
  if (const auto* blocked = std::get_if<gate::block>(&ruling)) {
    step.run.report(trust_report::event::blocked, planned.facts.classed_as);
    refuse(step, error_cause::guardrail, blocked->rule,
           fmt::format("{} was {}", label_of(planned), describe_block(*blocked)), shown);
  } else if (const auto* denied = std::get_if<gate::deny>(&ruling)) {
    refuse(step, error_cause::denied, {},
           fmt::format("{} was denied: {}", label_of(planned), denied->why), shown);
  } else if (const auto* asked = std::get_if<gate::ask>(&ruling)) {
    ask(step, planned, std::move(shown), is_repeated ? std::string{asked_again} : asked->why);
  } else if (planned.carry_out != nullptr) {
    planned.carry_out(step, planned.facts.args);
  } else if (!doubt_after_retry(step, planned, shown) &&
             !doubt_after_restore(step, planned, shown)) {
    reserve_and_launch(step, std::get<gate::clearance>(ruling), std::move(planned), shown);
  }
}

} // namespace reeve
