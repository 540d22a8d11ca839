// Reads what all steps share. Each kind reads its own keys, in its module under runtime/steps/.

#include "runtime/base/digest.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"
#include "runtime/definition/sections.hpp"
#include "runtime/definition/source_text.hpp"
#include "runtime/definition/step_reader.hpp"
#include "runtime/model/step_kind.hpp"

#include <fmt/core.h>

#include <array>

namespace reeve::reading {
namespace {

constexpr std::size_t max_id_length = 64;
constexpr std::uint32_t max_attempts = 1000;

constexpr std::array<std::string_view, 3> interrupt_names{"retry", "fail", "ask"};
constexpr std::array<std::string_view, 2> error_names{"fail", "continue"};
constexpr std::array<std::string_view, 9> common_keys{
    "id",           "if",      "approval", "timeout", "retry", "idempotent", "idempotency_key",
    "on_interrupt", "on_error"};

/// Gives the reader of the step's kind, or null if the step names none.
const step_reader* read_kind(object_reader& keys, const step_position& at, step& made) {
  const step_reader* chosen = nullptr;
  for (const auto* reader : at.kinds->readers) {
    const auto source =
        reader->takes_null ? keys.get_even_null(reader->key) : keys.get(reader->key);
    if (!source)
      continue;
    if (chosen != nullptr)
      source.refuse(fmt::format("a step has one kind; make `{}` and `{}` separate steps",
                                chosen->key, reader->key));
    chosen = reader;
    made.kind = reader->read(source, at);
  }
  if (chosen == nullptr)
    made.kind = at.kinds->make_gate();
  return chosen;
}

void refuse_missing_kind(const field& source, const step_table& kinds) {
  std::string listed;
  for (const auto* reader : kinds.readers)
    listed += fmt::format("`{}`, ", reader->key);
  source.refuse(fmt::format("a step needs one of {}or an `approval`", listed));
}

retry_rule read_retry(const field& source) {
  object_reader keys{source};
  retry_rule rule;
  rule.attempts = keys.get("attempts").count(1, max_attempts).value_or(rule.attempts);
  rule.backoff = keys.get("backoff").span().value_or(rule.backoff);
  keys.finish();
  return rule;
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

  if (!made.kind->traits().makes_calls)
    for (const auto* setting : {&retry, &idempotent, &on_interrupt})
      if (*setting)
        setting->warn("this has no effect on a step that makes no call of its own");
}

std::optional<value_template> read_idempotency_key(const field& source, const step_position& at,
                                                   const step& made) {
  if (!source)
    return std::nullopt;
  if (!made.kind->traits().takes_idempotency_key)
    source.refuse("only an `action`, or an `http` step that writes and has no `Idempotency-Key` "
                  "header, can have this");
  return read_key_template(source, at.sees(), key_use::must_vary);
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

std::string target_of(const json::value& resolved, const step_reader& reader) {
  std::string target;
  if (const auto* own = member(resolved, reader.key))
    for (const auto key : reader.target_keys)
      if (!key.empty())
        target += fmt::format("{}.{} {} ", reader.key, key, text_member(*own, key));
  return target;
}

step read_step(const field& source, const step_position& at) {
  object_reader keys{source};
  step made;
  made.id = read_id(keys.require("id"), *at.standings);
  made.scripts.name = made.id;
  made.condition = read_condition(keys.get("if"), at.sees(), made.id + ".if");
  auto approver_sees = at.sees();
  if (member(source.value(), "each") != nullptr)
    approver_sees.items_of = made.id;
  // Before the kind, so that the steps nested in this one still count as later ones.
  const auto approval = keys.get("approval");
  made.approval = read_approval(approval, approver_sees, made.id);
  if (const auto* given = keys.is_object() ? member(source.value(), "approval") : nullptr;
      given != nullptr && given->is_null())
    source.warn("an empty `approval` asks nobody; write `approval: true`, or leave it out");
  auto here = at;
  here.id = made.id;
  here.scripts = &made.scripts;
  const auto* reader = read_kind(keys, here, made);
  if (reader == nullptr && !made.approval && keys.is_object())
    refuse_missing_kind(source, *at.kinds);
  check_approval_fits(approval, made);
  const auto timeout = keys.get("timeout");
  made.timeout = timeout.positive_span();
  if (made.kind->traits().is_script && made.timeout > limits::longest_script)
    timeout.refuse("code may take a minute at most; split the work, or use a `shell` step");
  made.idempotency_key = read_idempotency_key(keys.get("idempotency_key"), here, made);
  read_repetition(keys, made);
  made.continue_on_error = keys.get_or_fill("on_error", "fail").choice(error_names) == 1U;
  made.sensitive = keys.get("sensitive").flag().value_or(false);
  keys.finish();
  if (keys.is_object())
    made.digest = digest_of(source.value().as_object());
  if (reader != nullptr) {
    made.target = target_of(source.value(), *reader);
    made.kind_name = reader->key;
  }
  if (!made.id.empty())
    (*at.standings)[made.id] = step_standing::finished;
  return made;
}

/// Notes every id beforehand, to tell a later step from an unknown one. Gives the number of steps.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the definition nests.
std::size_t survey(const json::value* list, const step_table& kinds, step_standings& standings) {
  if (list == nullptr || !list->is_array())
    return 0;
  std::size_t count = list->get_array().size();
  for (const auto& element : list->get_array()) {
    if (const auto id = text_member(element, "id"); !id.empty())
      standings.emplace(id, step_standing::later);
    for (const auto* reader : kinds.readers)
      if (const auto* own = member(element, reader->key);
          own != nullptr && reader->find_lists != nullptr)
        for (const auto* inner : reader->find_lists(*own))
          count += survey(inner, kinds, standings);
  }
  return count;
}

} // namespace

void finish_kind(object_reader& keys) {
  for (const auto key : common_keys)
    keys.misplaced(key, "goes one level up, beside the step's kind");
  keys.finish();
}

std::vector<step> read_step_list(const field& source, const step_position& at) {
  std::vector<step> steps;
  for (const auto& element : source.elements())
    steps.push_back(read_step(element, at));
  return steps;
}

std::vector<step> read_nested_steps(const field& source, const step_position& at) {
  if (source && source.value().is_array() && source.value().get_array().empty())
    source.refuse("this needs at least one step");
  auto& own = (*at.standings)[std::string{at.id}];
  const auto before = std::exchange(own, step_standing::around);
  auto steps = read_step_list(source, at);
  own = before;
  return steps;
}

void set_standing(std::span<const step> steps, const step_position& at, step_standing standing) {
  for_each_step(steps, [&](const step& one, const std::string& /*path*/) {
    if (auto& own = (*at.standings)[one.id]; own != step_standing::inside_finished_each)
      own = standing;
  });
}

bool survey_steps(const field& steps, const field& on_failure, const step_table& kinds,
                  step_standings& standings) {
  std::size_t count = 0;
  for (const auto* list : {&steps, &on_failure})
    count += *list ? survey(&list->value(), kinds, standings) : 0;
  if (count <= limits::steps_in_definition)
    return true;
  steps.refuse(fmt::format("an automation may have at most {} steps, and this one has {}",
                           limits::steps_in_definition, count));
  for (auto& [id, standing] : standings)
    standing = step_standing::finished;
  return false;
}

void check_fixed_waits(const field& source, std::span<const step> steps, duration wall_clock) {
  if (!source || !source.value().is_array() || fixed_wait_of(steps) <= wall_clock)
    return;
  std::size_t last = 0;
  while (fixed_wait_of(steps.first(last + 1)) <= wall_clock)
    ++last;
  source.elements().at(last).refuse(
      fmt::format("with this step the fixed waits add up to more than the {} that a run may take; "
                  "raise `budget.wall_clock`",
                  format_duration(wall_clock)));
}

} // namespace reeve::reading
