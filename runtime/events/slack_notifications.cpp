#include "runtime/events/slack_notifications.hpp"

#include "runtime/base/text.hpp"
#include "runtime/records/stored_text.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

/// Slack takes 3,000 characters in a block, and 4,000 as the text of an update.
constexpr std::size_t longest_block = 2900;
constexpr std::size_t longest_message = 3900;

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char character : shorten(text, longest_message))
    safe += character == '&'   ? "&amp;"
            : character == '<' ? "&lt;"
            : character == '>' ? "&gt;"
                               : std::string{character};
  safe = shorten(safe, longest_message);
  // The cut may have split an entity.
  if (const auto last = safe.find_last_of("&;"); last != std::string::npos && safe[last] == '&')
    safe.replace(last, std::string::npos, "…");
  return safe;
}

json::object plain(std::string_view text) {
  return {{"type", "plain_text"}, {"text", shorten(text, longest_block)}, {"emoji", false}};
}

json::object section(std::string_view text) {
  return {{"type", "section"}, {"text", plain(text)}};
}

json::object button(std::string_view id, std::string_view label, std::string_view style,
                    std::string_view value) {
  return {{"type", "button"},
          {"action_id", id},
          {"text", plain(label)},
          {"style", style},
          {"value", value}};
}

json::object post(std::string_view channel, std::string_view text) {
  return {{"channel", channel},
          {"text", escaped(text)},
          {"mrkdwn", false},
          {"unfurl_links", false},
          {"unfurl_media", false}};
}

std::string_view text_within(const json::value& value, std::string_view outer,
                             std::string_view inner) {
  const auto* part = member(value, outer);
  return part == nullptr ? std::string_view{} : text_member(*part, inner);
}

/// A reply in a thread belongs to no automation.
std::string_view source_of(const json::value& data) {
  const auto automation = text_member(data, "automation");
  return automation.empty() ? "A thread's agent" : automation;
}

std::string describe_decision(const json::value& approval) {
  const auto by = text_member(approval, "decided_by");
  return fmt::format("{}: {} ({}{}{})", source_of(approval),
                     shorten(text_member(approval, "message"), 2000),
                     text_member(approval, "status"), by.empty() ? "" : " by ", by);
}

std::string describe_warnings(const json::value& run) {
  const auto count = integer_member(run, "warning_count").value_or(0);
  auto text = fmt::format("{} succeeded with {} warning{}\n{}", text_member(run, "title"), count,
                          count == 1 ? "" : "s", text_member(run, "id"));
  for (const auto& warning : run.at("warnings").as_array()) {
    const auto step = text_member(warning, "step");
    text +=
        fmt::format("\n{}{}{}", step, step.empty() ? "" : ": ", text_member(warning, "message"));
  }
  return text;
}

std::string describe(std::string_view type, const json::value& data) {
  const auto automation = source_of(data);
  if (type == "approval.requested")
    return fmt::format("{} asks: {}", automation, text_member(data, "message"));
  if (type == "approval.escalated")
    return fmt::format("{} still waits, so more people may now decide: {}", automation,
                       text_member(data, "message"));
  if (type == "approval.decided")
    return describe_decision(data);
  if (type == "automation.goal_met")
    return fmt::format("{} stopped: goal met. {}", automation, text_member(data, "summary"));
  if (type == "check.failed")
    return fmt::format("{} cannot check; several tries in a row failed: {}", automation,
                       text_member(data, "reason"));
  if (type == "poll.failed")
    return fmt::format("{} cannot poll; several tries in a row failed: {}", automation,
                       text_within(data, "error", "message"));
  if (type == "budget.exhausted")
    return fmt::format("{} ran out of budget: {}", automation, text_member(data, "message"));
  if (type == "run.warned")
    return describe_warnings(data);
  const auto why = text_within(data, "error", "message");
  return fmt::format("{} {}{}{}\n{}", text_member(data, "title"), text_member(data, "status"),
                     why.empty() ? "" : ": ", why, text_member(data, "id"));
}

/// A yes to a question starts a run with its summary and its findings.
std::string describe_action(const json::value& action, bool is_question) {
  if (!is_question)
    return to_pretty_json(action);
  std::string text{text_member(action, "summary")};
  if (const auto* findings = member(action, "findings"))
    if (const auto shown = to_pretty_json(*findings);
        shown != "null" && shown != "[]" && shown != "{}")
      text.append(text.empty() ? "" : "\n").append(shown);
  return text;
}

/// A button can give no inputs, and stands for the action as it was first asked.
bool needs_web_app(const json::value& approval) {
  const auto* inputs = member(approval, "asks_for");
  return integer_member(approval, "revision").value_or(0) > 0 ||
         (inputs != nullptr && !inputs->as_object().empty());
}

json::array approval_blocks(const json::value& approval, std::string_view headline) {
  const auto id = text_member(approval, "id");
  const bool is_question = text_member(approval, "kind") == "question";
  auto details = describe_action(approval.at("action"), is_question);
  json::array buttons;
  if (needs_web_app(approval))
    details =
        fmt::format("It asks for values, or has been changed, so it cannot be approved here. Use "
                    "the web app, or `reeve approve {}`.\n{}",
                    id, details);
  else if (std::max(count_characters(headline), count_characters(details)) <= longest_block)
    buttons.emplace_back(button(approve_button, is_question ? "Yes" : "Approve", "primary", id));
  else
    details = fmt::format("Shortened, so it cannot be approved here. The web app and `reeve get "
                          "approval {}` show all of it.\n{}",
                          id, details);
  buttons.emplace_back(button(reject_button, is_question ? "No" : "Reject", "danger", id));
  json::array blocks;
  blocks.emplace_back(section(headline));
  if (!details.empty())
    blocks.emplace_back(section(details));
  blocks.emplace_back(json::object{{"type", "actions"}, {"elements", std::move(buttons)}});
  return blocks;
}

} // namespace

json::object slack_notification(const json::value& event, std::string_view channel) {
  const auto type = text_member(event, "type");
  const auto text = describe(type, event.at("data"));
  auto arguments = post(channel, text);
  if (type == "approval.requested" || type == "approval.escalated")
    arguments["blocks"] = approval_blocks(event.at("data"), text);
  return arguments;
}

say_in_slack slack_reply(workspace_id workspace, const chat_origin& origin, std::string_view text) {
  auto arguments = post(origin.channel, text);
  arguments["thread_ts"] = origin.thread;
  return {workspace, origin.connector, "chat.postMessage", std::move(arguments)};
}

say_in_slack slack_feedback(workspace_id workspace, std::string connector, const json::value& click,
                            const response& given) {
  const auto channel = text_within(click, "channel", "id");
  const auto approval = given.refused() ? json::value{} : stored_json(given.body);
  // The buttons stay for the rest of a quorum.
  if (given.refused() || text_member(approval, "status") == "pending")
    return {workspace,
            std::move(connector),
            "chat.postEphemeral",
            {{"channel", channel},
             {"user", text_within(click, "user", "id")},
             {"text", given.refused() ? escaped(given.body)
                                      : "Your approval is counted; others must approve too."}}};
  const auto text = describe_decision(approval);
  json::array blocks;
  blocks.emplace_back(section(text));
  return {workspace,
          std::move(connector),
          "chat.update",
          {{"channel", channel},
           {"ts", text_within(click, "message", "ts")},
           {"text", escaped(text)},
           {"blocks", std::move(blocks)}}};
}

} // namespace reeve
