#include "runtime/api/entries.hpp"

#include "runtime/api/runs.hpp"
#include "runtime/base/object_writer.hpp"

#include <cstddef>
#include <utility>

// These bytes are stored, so the order of members and the choice between null and absent stay.
namespace reeve::entries {
namespace {

void add_unless_empty(object_writer& out, std::string_view key, std::string_view text) {
  if (!text.empty())
    out.text(key, text);
}

std::string details_of(const run_queued& given) {
  return object_writer{}.text("reason", given.reason).finish();
}

std::string details_of(const run_started& /*given*/) {
  return {};
}

std::string details_of(const event& given) {
  object_writer out;
  out.text("name", given.name);
  if (given.reason)
    out.text("reason", *given.reason);
  return out.finish();
}

std::string details_of(const warning& given) {
  return object_writer{}.text("message", given.message).finish();
}

std::string details_of(const cancel_requested& given) {
  return object_writer{}.text("reason", given.reason).finish();
}

std::string details_of(const run_finished& given) {
  return object_writer{}
      .text("status", name_of(given.status))
      .raw("error", view_error(given.error))
      .dollars("cost_usd", given.cost_usd)
      .finish();
}

std::string details_of(const step_started& /*given*/) {
  return {};
}

std::string details_of(const step_finished& given) {
  object_writer out;
  out.text("status", name_of(given.status));
  add_unless_empty(out, "reason", given.reason);
  add_unless_empty(out, "error", given.error);
  if (given.reused)
    out.boolean("reused", true);
  return out.finish();
}

std::string details_of(const waiting& given) {
  object_writer out;
  if (given.until)
    out.time("until", given.until);
  add_unless_empty(out, "event", given.event);
  add_unless_empty(out, "reason", given.reason);
  return out.finish();
}

std::string details_of(const log& given) {
  return object_writer{}.text("text", given.text).finish();
}

std::string details_of(const branch_started& given) {
  return object_writer{}.text("branch", given.branch).raw("steps", given.steps).finish();
}

std::string details_of(const items_left_out& given) {
  return object_writer{}
      .text("reason", given.reason)
      .number("count", given.count)
      .raw("keys", given.keys)
      .finish();
}

std::string details_of(const child_started& given) {
  return object_writer{}.text("run_id", to_string(given.child)).finish();
}

std::string details_of(const call& given) {
  return object_writer{}.number("attempt", given.attempt).raw("request", given.request).finish();
}

std::string details_of(const result& given) {
  object_writer out;
  if (given.status)
    out.number("status", *given.status);
  if (given.is_error)
    out.boolean("is_error", *given.is_error);
  if (given.exit_code)
    out.number("exit_code", *given.exit_code);
  if (given.error)
    out.text("error", *given.error).boolean("outcome_unknown", given.outcome_unknown);
  return out.finish();
}

std::string details_of(const retry& given) {
  return object_writer{}.text("reason", given.reason).time("at", given.at).finish();
}

std::string details_of(const verdict& given) {
  object_writer out;
  out.boolean("allow", given.allow).text_or_null("rule", given.rule).text("reason", given.reason);
  if (!given.allow)
    out.raw("action", given.action);
  return out.finish();
}

std::string details_of(const rehearsed& given) {
  object_writer out;
  out.text("would", given.would);
  if (given.reason)
    out.text("reason", *given.reason);
  else
    out.raw("reason", "null");
  if (given.action)
    out.raw("action", *given.action);
  return out.finish();
}

std::string details_of(const approval_requested& given) {
  return object_writer{}
      .text("approval_id", to_string(given.id))
      .text("kind", name_of(given.kind))
      .text("message", given.message)
      .finish();
}

std::string details_of(const approval_given& given) {
  return object_writer{}
      .text("approval_id", to_string(given.id))
      .text("by", given.by)
      .text_or_null("comment", given.comment)
      .number("missing", given.missing)
      .finish();
}

std::string details_of(const approval_changed& given) {
  object_writer out;
  out.text("approval_id", to_string(given.id));
  if (!given.change.empty())
    out.merge(given.change);
  return out.finish();
}

std::string details_of(const approval_escalated& given) {
  return object_writer{}.text("approval_id", to_string(given.id)).raw("to", given.to).finish();
}

std::string details_of(const decision& given) {
  return object_writer{view_decision(given.decided)}
      .text("approval_id", to_string(given.id))
      .boolean("skipped", given.skipped)
      .finish();
}

std::string details_of(const charge& given) {
  object_writer out;
  out.dollars("cost_usd", given.cost_usd).boolean("estimated", given.estimated);
  if (given.reserved_usd)
    out.dollars("reserved_usd", *given.reserved_usd).boolean("overbilled", true);
  add_unless_empty(out, "model", given.model);
  if (given.usage)
    out.raw("usage", object_writer{}
                         .number("input", given.usage->input)
                         .number("output", given.usage->output)
                         .number("cached_input", given.usage->cached_input)
                         .number("cache_write", given.usage->cache_write)
                         .finish());
  return out.finish();
}

std::string details_of(const prompt& given) {
  return object_writer{}
      .text("model", given.model)
      .text("role", given.role)
      .text("text", given.text)
      .finish();
}

std::string details_of(const reasoning& given) {
  return object_writer{}.text("text", given.text).finish();
}

std::string details_of(const answer& given) {
  return object_writer{}.text("text", given.text).finish();
}

std::string details_of(const tool_call& given) {
  return object_writer{}
      .text("id", given.id)
      .text("name", given.name)
      .text_or_null("connector", given.connector)
      .text_or_null("tool", given.tool)
      .raw("arguments", given.arguments)
      .finish();
}

std::string details_of(const tool_result& given) {
  return details_of(step_finished{given.status, given.reason, given.error});
}

std::string details_of(const trimmed& given) {
  return object_writer{}.number("messages", given.messages).finish();
}

template <std::size_t... Index>
std::optional<entry> find_type(std::string_view type, std::index_sequence<Index...> /*all*/) {
  std::optional<entry> found;
  const auto try_kind = [&]<class Kind>(const Kind& blank) {
    if (Kind::type == type)
      found.emplace(blank);
  };
  (try_kind(std::variant_alternative_t<Index, kinds>{}), ...);
  return found;
}

} // namespace

std::string_view type_of(const entry& given) {
  return std::visit([]<class Kind>(const Kind& /*one*/) { return Kind::type; }, given);
}

transcript_entry to_stored(std::string step, const entry& given) {
  // A kind without its own `details_of` does not compile.
  return {std::string{type_of(given)}, std::move(step),
          std::visit([](const auto& one) { return details_of(one); }, given)};
}

std::optional<entry> of_type(std::string_view type) {
  return find_type(type, std::make_index_sequence<std::variant_size_v<kinds>>{});
}

} // namespace reeve::entries
