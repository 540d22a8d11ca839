#include "tools/reeve/cli/entries.hpp"

#include "runtime/api/entries.hpp"
#include "runtime/base/text.hpp"
#include "tools/reeve/cli/approval_changes.hpp"

#include <fmt/core.h>

#include <variant>

namespace reeve::cli {
namespace {

constexpr std::size_t longest_value = 200;

std::string tool_name(const json::value& call) {
  return shown(call, "connector") + part(".", call, "tool");
}

/// One line that says what the action calls. Empty for a step that calls nothing.
std::string headline_of(const json::value& action) {
  const auto type = text_member(action, "type");
  const auto classed_as = shown(action, "class");
  const auto tool = tool_name(action);
  if (type == "http")
    return fmt::format("{} {} ({}{})", shown(action, "method"), shown(action, "url"), classed_as,
                       tool.empty() ? "" : ", as " + tool);
  if (type == "action")
    return fmt::format("{} ({}){}{}", tool, classed_as, part(": ", action, "target"),
                       part(", after a push to ", action, "pushes_to"));
  if (type == "library")
    return fmt::format("{} ({})", tool, classed_as);
  if (type == "call")
    return part("Call the automation ", action, "automation");
  return type == "shell" ? fmt::format("A command ({})", classed_as) : "";
}

/// What the action sends, on lines of its own.
std::string content_of(const json::value& action) {
  const auto& sent = field(action, text_member(action, "type") == "http" ? "body" : "args");
  if (text_member(action, "type") != "shell" || !sent.is_object())
    return sent.is_null() || sent == json::object{} ? "" : '\n' + readable(sent);
  const auto variables = shown(sent, "env");
  return '\n' + std::string{trim(shown(sent, "command"))} +
         (variables == "{}" ? "" : "\nenv: " + variables) + part("\nstdin: ", sent, "stdin") +
         part("\nfiles: ", sent, "files") + part("\ncollect: ", sent, "collect");
}

std::string brief_action(const json::value& action) {
  const auto headline = headline_of(action);
  return headline.empty() ? "" : headline + shorten(content_of(action), longest_value);
}

/// The steps inside an `each` that its approval lets through, with what they will send.
std::string approved_steps(const json::value& loop) {
  std::string lines;
  for (const auto& inner : elements(loop, "covers")) {
    const auto headline = text_member(inner, "type") == "http"
                              ? fmt::format("{} {} by step {}", shown(inner, "method"),
                                            shown(inner, "url"), shown(inner, "step"))
                              : headline_of(inner);
    lines += "\n- " + headline + part("\nquery: ", inner, "query") +
             part("\nheaders: ", inner, "headers") + content_of(inner);
  }
  return lines;
}

std::string counted_items(const json::value& loop) {
  const auto& items = elements(loop, "items");
  auto lines = fmt::format("For each of {}:", count_of(items.size(), "item"));
  for (std::size_t index = 0; index < items.size(); ++index)
    lines += fmt::format("\n[{}] {}", index, to_json(items[index]));
  return lines;
}

std::string on_next_line(const std::string& text) {
  return text.empty() ? text : '\n' + text;
}

std::string describe_ending(const json::value& entry) {
  const auto why = part(": ", entry, "error") + part(": ", entry, "reason");
  const auto output = part(": ", entry, "output");
  return shown(entry, "status") + (field(entry, "reused") == true ? " (reused)" : "") + why +
         (why.ends_with(output) ? "" : shorten(output, longest_value));
}

/// An entry in words. It has one case for each kind, so a kind that is forgotten does not compile.
/// The fields are read from the JSON, since another release of the server may send other values.
struct entry_describer {
  const json::value& entry;

  [[nodiscard]] std::string reason() const { return part(": ", entry, "reason"); }
  [[nodiscard]] std::string action() const {
    return on_next_line(brief_action(field(entry, "action")));
  }

  std::string operator()(const entries::run_queued& /*kind*/) const {
    return "run queued" + reason();
  }
  std::string operator()(const entries::run_started& /*kind*/) const { return "run started"; }
  std::string operator()(const entries::event& /*kind*/) const {
    return part("got event ", entry, "name") + reason();
  }
  std::string operator()(const entries::warning& /*kind*/) const {
    return "warning" + part(" about connector ", entry, "connector") + part(": ", entry, "message");
  }
  std::string operator()(const entries::cancel_requested& /*kind*/) const {
    return "cancelling" + reason();
  }
  std::string operator()(const entries::run_finished& /*kind*/) const {
    return part("run ", entry, "status") + part(": ", field(entry, "error"), "message");
  }

  std::string operator()(const entries::step_started& /*kind*/) const { return "started"; }
  std::string operator()(const entries::step_finished& /*kind*/) const {
    return describe_ending(entry);
  }
  std::string operator()(const entries::waiting& /*kind*/) const {
    return "waiting" + part(" until ", entry, "until") + part(" for event ", entry, "event") +
           reason();
  }
  std::string operator()(const entries::log& /*kind*/) const {
    return part("log: ", entry, "text");
  }
  std::string operator()(const entries::branch_started& /*kind*/) const {
    return part("takes branch ", entry, "branch");
  }
  std::string operator()(const entries::items_left_out& /*kind*/) const {
    return part("left out: ", entry, "count") + part(" ", entry, "reason") +
           part(" ", entry, "keys");
  }
  std::string operator()(const entries::child_started& /*kind*/) const {
    return part("called run ", entry, "run_id");
  }
  std::string operator()(const entries::call& /*kind*/) const {
    return (integer_member(entry, "attempt") > 1 ? part("attempt ", entry, "attempt") + ": " : "") +
           brief_action(field(entry, "request"));
  }
  std::string operator()(const entries::result& /*kind*/) const {
    if (const auto& is_error = field(entry, "is_error"); !is_error.is_null())
      return is_error == true ? "got an error" : "got a result";
    return part("got status ", entry, "status") + part("exited with ", entry, "exit_code") +
           part("got no answer: ", entry, "error") +
           (field(entry, "outcome_unknown") == true ? " (outcome unknown)" : "");
  }
  std::string operator()(const entries::retry& /*kind*/) const {
    return "will try again" + part(" at ", entry, "at") + reason();
  }

  std::string operator()(const entries::verdict& /*kind*/) const {
    if (field(entry, "allow") == true)
      return fmt::format("allowed under the guardrail \"{}\"{}", shown(entry, "rule"), reason());
    return "stopped" + reason() + action();
  }
  std::string operator()(const entries::rehearsed& /*kind*/) const {
    return part("would ", entry, "would") + reason() + action();
  }
  std::string operator()(const entries::approval_requested& /*kind*/) const {
    return "needs approval" + part(" ", entry, "approval_id") + part(": ", entry, "message");
  }
  std::string operator()(const entries::approval_given& /*kind*/) const {
    return fmt::format("approved by {}, and needs {} more{}", shown(entry, "by"),
                       shown(entry, "missing"), part(": ", entry, "comment"));
  }
  std::string operator()(const entries::approval_changed& /*kind*/) const {
    return part("changed by ", entry, "by") + describe_change(entry);
  }
  std::string operator()(const entries::approval_escalated& /*kind*/) const {
    return part("escalated to ", entry, "to");
  }
  std::string operator()(const entries::decision& /*kind*/) const {
    return decision_of(entry) + part(" by ", entry, "decided_by") + part(": ", entry, "comment");
  }
  std::string operator()(const entries::charge& /*kind*/) const {
    const auto& usage = field(entry, "usage");
    return "charged " + dollars(entry, "cost_usd") +
           (field(entry, "estimated") == true ? " (estimated)" : "") +
           part(" for model ", entry, "model") + part(", tokens in ", usage, "input") +
           part(", out ", usage, "output") +
           (field(entry, "overbilled") == true
                ? fmt::format(", past the {} that was reserved", dollars(entry, "reserved_usd"))
                : "");
  }

  std::string operator()(const entries::prompt& /*kind*/) const {
    return shown(entry, "role") + " prompt" + part(" to model ", entry, "model") +
           part(":\n", entry, "text");
  }
  std::string operator()(const entries::reasoning& /*kind*/) const {
    return "reasoning" + part(":\n", entry, "text");
  }
  std::string operator()(const entries::answer& /*kind*/) const {
    return "answer" + part(":\n", entry, "text");
  }
  std::string operator()(const entries::tool_call& /*kind*/) const {
    const auto tool = tool_name(entry);
    return fmt::format("the agent picks {}{}", tool.empty() ? shown(entry, "name") : tool,
                       shorten(part(" with ", entry, "arguments"), longest_value));
  }
  std::string operator()(const entries::tool_result& /*kind*/) const {
    return "tool call " + describe_ending(entry);
  }
  std::string operator()(const entries::trimmed& /*kind*/) const {
    return fmt::format("left out {} earlier messages, to fit the model's window",
                       shown(entry, "messages"));
  }
};

} // namespace

std::string describe_action(const json::value& action, bool counts_items) {
  const auto type = text_member(action, "type");
  if (type == "agent")
    return fmt::format("Ask model {}:\n{}{}", shown(action, "model"), shown(action, "prompt"),
                       part("\nInstructions: ", action, "instructions"));
  if (type == "run") {
    auto text = "Start a run, on: " + shown(action, "summary");
    for (const auto& finding : elements(action, "findings"))
      text += "\n- " + to_display(finding);
    return text;
  }
  if (type == "each")
    return (counts_items ? counted_items(action)
                         : "For each of " + readable(field(action, "items"))) +
           part("\nIn batches of ", action, "batch") +
           part("\nItems left out: ", action, "left_out") + approved_steps(action);
  if (type == "state")
    return fmt::format("State: {} {}{}", shown(action, "operation"), shown(action, "key"),
                       part(" ", action, "value"));
  // A step that only gives a value is named by its type, so that this needs no list of kinds.
  if (const auto* value = member(action, "value"); value != nullptr && !type.empty())
    return fmt::format("{}{} {}", to_upper(type.substr(0, 1)), type.substr(1), readable(*value));
  const auto headline = headline_of(action);
  return headline.empty() ? "" : headline + content_of(action);
}

std::string decision_of(const json::value& decided) {
  return field(decided, "skipped") == true ? "skipped" : shown(decided, "status");
}

std::string describe_entry(const json::value& entry) {
  const auto kind = entries::of_type(text_member(entry, "type"));
  if (auto text = kind ? std::visit(entry_describer{entry}, *kind) : ""; !text.empty())
    return text;
  // A newer server may send a type, or a kind of call, that this release does not know.
  return shorten(to_json(entry), longest_value);
}

} // namespace reeve::cli
