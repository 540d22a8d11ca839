#include "runtime/base/digest.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"
#include "runtime/definition/resource.hpp"
#include "runtime/definition/sections.hpp"
#include "runtime/definition/source_text.hpp"

#include <fmt/core.h>

#include <array>

namespace reeve::reading {
namespace {

constexpr std::size_t max_id_length = 64;
constexpr std::size_t max_event_length = 128;
constexpr std::uint32_t max_attempts = 1000;
constexpr std::uint32_t max_turns = 1000;

constexpr std::array<std::string_view, 3> interrupt_names{"retry", "fail", "ask"};
constexpr std::array<std::string_view, 2> error_names{"fail", "continue"};
constexpr std::array<std::string_view, 4> roles{"viewer", "member", "admin", "owner"};
constexpr std::array<std::string_view, 8> common_keys{
    "id", "if", "approval", "timeout", "retry", "idempotent", "on_interrupt", "on_error"};

using step_kind = decltype(step::kind);

/// Where in the definition a step stands.
struct position {
  step_standings* standings = nullptr;
  bool in_each = false;
  std::string_view id; ///< Of the step, once that is read.

  [[nodiscard]] visibility sees() const { return {standings, in_each}; }
};

std::vector<step> read_list(const field& source, const position& at);

void finish_kind(object_reader& keys) {
  for (const auto key : common_keys)
    keys.misplaced(key, "goes one level up, beside the step's kind");
  keys.finish();
}

step_kind read_set(const field& source, const position& at) {
  return set_step{read_value_template(source, at.sees())};
}

step_kind read_fail(const field& source, const position& at) {
  return fail_step{read_text_template(source, at.sees()).value_or(text_template{})};
}

step_kind read_request(const field& source, const position& at) {
  object_reader keys{source};
  auto http = read_http(keys, at.id, at.sees());
  finish_kind(keys);
  return http;
}

template <auto Read>
step_kind read_keys(const field& source, const position& at) {
  object_reader keys{source};
  auto kind = Read(keys, at.sees());
  finish_kind(keys);
  return kind;
}

step_kind read_agent(const field& source, const position& at) {
  object_reader keys{source};
  agent_step agent;
  agent.prompt = read_text_template(keys.require("prompt"), at.sees()).value_or(text_template{});
  read_agent_setup(keys, agent);
  agent.max_turns = keys.get_or_fill("max_turns", std::int64_t{agent.max_turns})
                        .count(1, max_turns)
                        .value_or(agent.max_turns);
  if (const auto schema = keys.get("output_schema")) {
    schema.refuse_codes();
    agent.output_schema = schema.accept(json_schema::parse(schema.value()));
  }
  finish_kind(keys);
  return agent;
}

std::optional<text_template> read_wait_span(const field& source, const position& at) {
  if (source && !is_text(source.value())) {
    source.span();
    return std::nullopt;
  }
  auto span = read_text_template(source, at.sees());
  if (span && span->holes().empty())
    source.span();
  return span;
}

std::optional<text_template> read_wait_time(const field& source, const position& at) {
  auto time = read_text_template(source, at.sees());
  if (time && time->holes().empty())
    source.accept(parse_time(time->literal_prefix()));
  return time;
}

std::string read_event_name(const field& source) {
  const auto name = source.text();
  if (name && (name->size() > max_event_length || !is_word(*name, "_-.:")))
    source.refuse(fmt::format("an event's name is 1 to {} letters, digits and `_-.:`, and takes no "
                              "template",
                              max_event_length));
  return name.value_or("");
}

step_kind read_wait(const field& source, const position& at) {
  object_reader keys{source};
  const auto span = keys.get("for");
  const auto until = keys.get("until");
  const auto event = keys.get("event");
  const auto test = keys.get("filter");
  if (keys.is_object() && (span ? 1 : 0) + (until ? 1 : 0) + (event ? 1 : 0) != 1)
    source.refuse("`wait` takes exactly one of `for`, `until` and `event`");
  if (test && !event)
    test.refuse("`filter` chooses among events, so it needs `event`");
  wait_step wait{read_wait_span(span, at), read_wait_time(until, at), read_event_name(event),
                 read_payload_filter(test)};
  finish_kind(keys);
  return wait;
}

value_template read_items(const field& source, const position& at) {
  if (!source)
    return {};
  const auto* list = source.value().if_array();
  if (list != nullptr && list->size() > limits::items_in_each)
    source.refuse(fmt::format("an `each` takes at most {} items", limits::items_in_each));
  if (is_text(source.value()))
    source.value() = std::string{trim(source.value().get_string())};
  if (list == nullptr &&
      !(is_text(source.value()) && source.value().get_string().starts_with("{{")))
    source.refuse_type("a list, or a template that gives one, such as \"{{ stimulus.orders }}\"");
  return read_value_template(source, at.sees());
}

step_kind read_each(const field& source, const position& at) {
  object_reader keys{source};
  each_step each;
  each.items = read_items(keys.require("items"), at);
  const auto body = keys.require("steps");
  each.steps = read_list(body, {at.standings, true});
  if (body && body.value().is_array() && each.steps.empty())
    body.refuse("an `each` needs at least one step");
  for (const auto& inner : each.steps)
    (*at.standings)[inner.id] = step_standing::inside_finished_each;
  each.concurrency =
      keys.get_or_fill("concurrency", 1).count(1, limits::each_concurrency).value_or(1);
  finish_kind(keys);
  return each;
}

/// A new kind of step is a row here.
struct kind_reader {
  std::string_view key;
  step_kind (*read)(const field&, const position&);
  bool takes_null = false;
};

constexpr std::array kind_readers{kind_reader{"set", read_set, true},
                                  kind_reader{"http", read_request},
                                  kind_reader{"action", read_keys<read_action>},
                                  kind_reader{"shell", read_keys<read_shell>},
                                  kind_reader{"agent", read_agent},
                                  kind_reader{"wait", read_wait},
                                  kind_reader{"each", read_each},
                                  kind_reader{"fail", read_fail}};

/// Gives whether the step names a kind.
bool read_kind(object_reader& keys, const position& at, step& made) {
  std::string_view chosen;
  for (const auto& [key, read, takes_null] : kind_readers) {
    const auto source = takes_null ? keys.get_even_null(key) : keys.get(key);
    if (!source)
      continue;
    if (!chosen.empty())
      source.refuse(
          fmt::format("a step has one kind; make `{}` and `{}` separate steps", chosen, key));
    chosen = key;
    made.kind = read(source, at);
  }
  return !chosen.empty();
}

void refuse_missing_kind(const field& source) {
  std::string kinds;
  for (const auto& kind : kind_readers)
    kinds += fmt::format("`{}`, ", kind.key);
  source.refuse(fmt::format("a step needs one of {}or an `approval`", kinds));
}

std::string read_approver(const field& source) {
  const auto given = source.text();
  auto approver = to_lower(trim(given.value_or("")));
  constexpr std::string_view role_prefix = "role:";
  if (approver.starts_with(role_prefix)) {
    const auto role = std::string_view{approver}.substr(role_prefix.size());
    if (!contains(roles, role))
      source.refuse(fmt::format("unknown role {}; {}", quote(role), suggest(role, roles)));
  } else if (given &&
             (split(approver, '@').size() != 2 || approver.starts_with('@') ||
              approver.ends_with('@') || approver.find_first_of(" ,{") != std::string::npos)) {
    source.refuse("an approver is one email address, or a role such as `role:admin`");
  }
  return approver;
}

std::optional<approval_rule> read_approval(const field& source, const position& at) {
  if (!source || source.value() == json::value(false))
    return std::nullopt;
  approval_rule rule;
  if (source.value().is_bool())
    return rule;
  if (!source.value().is_object()) {
    source.refuse_type("true, false, or an object with `message`, `approvers` or `expires_after`");
    return rule;
  }
  object_reader keys{source};
  rule.message = read_text_template(keys.get("message"), at.sees());
  rule.approvers = read_approvers(keys.get("approvers"));
  rule.expires_after = keys.get("expires_after").positive_span();
  keys.finish();
  return rule;
}

retry_rule read_retry(const field& source) {
  object_reader keys{source};
  retry_rule rule;
  rule.attempts = keys.get("attempts").count(1, max_attempts).value_or(rule.attempts);
  rule.backoff = keys.get("backoff").span().value_or(rule.backoff);
  keys.finish();
  return rule;
}

bool makes_calls(const step_kind& kind) {
  return std::holds_alternative<http_step>(kind) || std::holds_alternative<action_step>(kind) ||
         std::holds_alternative<agent_step>(kind) || std::holds_alternative<shell_step>(kind);
}

void read_repetition(object_reader& keys, step& made) {
  const auto retry = keys.get("retry");
  const auto idempotent = keys.get("idempotent");
  const auto on_interrupt = keys.get("on_interrupt");
  if (retry)
    made.retry = read_retry(retry);
  made.idempotent = idempotent.flag();
  if (on_interrupt)
    made.on_interrupt = on_interrupt.choice_or(interrupt_names, interrupt_rule::ask);

  if (!makes_calls(made.kind))
    for (const auto* setting : {&retry, &idempotent, &on_interrupt})
      if (*setting)
        setting->warn("this has no effect on a step that makes no call of its own");
}

std::string read_id(const field& source, step_standings& standings) {
  const auto id = source.text();
  if (!id)
    return {};
  if (id->size() > max_id_length || !is_word(*id, "_-"))
    source.refuse(fmt::format("{} is no legal step id: use 1 to {} letters, digits, `_` and `-`",
                              quote(*id), max_id_length));
  if (std::exchange(standings[*id], step_standing::open) != step_standing::later)
    source.refuse(fmt::format("another step has the id {}; each needs its own", quote(*id)));
  return *id;
}

std::string digest_of(json::object resolved) {
  for (const auto* key : {"id", "timeout", "retry", "idempotent", "on_interrupt"})
    resolved.stable_erase(key);
  return sha256(to_json(resolved));
}

std::string target_of(const json::value& resolved) {
  std::string target;
  for (const auto* kind : {"http", "action", "shell"})
    if (const auto* keys = member(resolved, kind))
      for (const auto* key : {"method", "url", "connector", "tool", "run"})
        target.append(text_member(*keys, key)).append(" ");
  return target;
}

step read_step(const field& source, const position& at) {
  object_reader keys{source};
  step made;
  made.id = read_id(keys.require("id"), *at.standings);
  made.condition = read_condition(keys.get("if"), at.sees());
  // Before the kind, so that the steps inside an `each` still count as later ones.
  made.approval = read_approval(keys.get("approval"), at);
  if (const auto* given = keys.is_object() ? member(source.value(), "approval") : nullptr;
      given != nullptr && given->is_null())
    source.warn("an empty `approval` asks nobody; write `approval: true`, or leave it out");
  if (!read_kind(keys, {at.standings, at.in_each, made.id}, made) && !made.approval &&
      keys.is_object())
    refuse_missing_kind(source);
  made.timeout = keys.get("timeout").positive_span();
  read_repetition(keys, made);
  made.continue_on_error = keys.get_or_fill("on_error", "fail").choice(error_names) == 1U;
  made.sensitive = keys.get("sensitive").flag().value_or(false);
  keys.finish();
  if (keys.is_object()) {
    made.digest = digest_of(source.value().as_object());
    made.target = target_of(source.value());
  }
  if (!made.id.empty())
    (*at.standings)[made.id] = step_standing::finished;
  return made;
}

std::vector<step> read_list(const field& source, const position& at) {
  std::vector<step> steps;
  for (const auto& element : source.elements())
    steps.push_back(read_step(element, at));
  return steps;
}

/// Notes every id beforehand, to tell a later step from an unknown one. Gives the number of steps.
std::size_t survey(const json::value* list, step_standings& standings) {
  if (list == nullptr || !list->is_array())
    return 0;
  std::size_t count = list->get_array().size();
  for (const auto& element : list->get_array()) {
    if (const auto id = text_member(element, "id"); !id.empty())
      standings.emplace(id, step_standing::later);
    if (const auto* each = member(element, "each"))
      count += survey(member(*each, "steps"), standings);
  }
  return count;
}

} // namespace

void read_agent_setup(object_reader& keys, agent_step& agent) {
  const auto model = keys.get_or_fill("model", json::string_view{agent.model});
  agent.model = model.text().value_or(agent.model);
  if (check_name(model, model_kind, agent.model))
    model.refer_to(reference::kind::model, agent.model);
  agent.tools = read_tool_grants(keys.get("tools"));
}

std::vector<std::string> read_approvers(const field& source) {
  std::vector<std::string> approvers;
  for (const auto& approver : source.one_or_many())
    approvers.push_back(read_approver(approver));
  return approvers;
}

std::vector<step> read_steps(const field& source, step_standings& standings) {
  const auto count = source ? survey(&source.value(), standings) : 0;
  if (count <= limits::steps_in_definition)
    return read_list(source, {&standings});
  source.refuse(fmt::format("an automation may have at most {} steps, and this one has {}",
                            limits::steps_in_definition, count));
  for (auto& [id, standing] : standings)
    standing = step_standing::finished;
  return {};
}

} // namespace reeve::reading
