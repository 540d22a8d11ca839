#include "tools/reeve/cli/approval_changes.hpp"

#include "runtime/base/number.hpp"
#include "runtime/base/text.hpp"
#include "runtime/expression/path.hpp"
#include "tools/reeve/cli/assignments.hpp"

#include <fmt/core.h>

namespace reeve::cli {
namespace {

constexpr std::size_t longest_changed_value = 200;

/// The part of the action in which the paths of `edit` begin.
const json::value& editable_part(const json::value& action) {
  const auto type = text_member(action, "type");
  if (type == "each" || type == "http")
    return field(action, type == "each" ? "items" : "body");
  return field(action, member(action, "args") != nullptr ? "args" : "value");
}

/// A value keeps its type, so what replaces text is text, even if it looks like a number.
attempt<json::object> edits_for(const json::value& approval,
                                const std::vector<std::string>& given) {
  json::object edits;
  for (const auto& one : given) {
    const auto edit = split_assignment(one, "--edit takes PATH=VALUE");
    if (!edit)
      return edit.error();
    const auto& [place, text] = *edit;
    const auto parsed = path::parse(place);
    const auto* before =
        parsed ? find_first(*parsed, value_scope{editable_part(field(approval, "action"))})
               : nullptr;
    edits[place] = before == nullptr || is_text(*before) ? json::value(text) : typed_value(text);
  }
  return edits;
}

attempt<json::array> indexes_in(const std::vector<std::string>& given) {
  json::array indexes;
  for (const auto& list : given) {
    for (const auto one : split(list, ',')) {
      const auto number = plain_decimal(one);
      if (!number || !is_integer(*number))
        return failure{exit_code::usage,
                       fmt::format("--drop takes the numbers of items, such as 3,7, not \"{}\"",
                                   to_valid_utf8(list))};
      indexes.push_back(*number);
    }
  }
  return indexes;
}

std::string brief_json(const json::value& value) {
  return shorten(to_json(value), longest_changed_value);
}

std::string describe_quorum(const json::value& approval) {
  const auto quorum = integer_member(approval, "quorum").value_or(1);
  if (quorum == 1)
    return {};
  const auto& votes = elements(approval, "approvals");
  auto text = fmt::format("\nApproved by {} of {} people", votes.size(), quorum);
  for (const auto& vote : votes)
    text += part(&vote == votes.begin() ? ": " : ", ", vote, "by");
  return text;
}

} // namespace

attempt<json::object> changes_for(client& api, const json::value& approval,
                                  const decision_options& options) {
  json::object body;
  auto edits = edits_for(approval, options.edits);
  auto drop = indexes_in(options.drop);
  if (!edits || !drop)
    return edits ? drop.error() : edits.error();
  json::object inputs;
  if (auto problem = add_inputs(api, inputs, options.inputs, field(approval, "asks_for")))
    return *std::move(problem);
  if (!edits->empty())
    body["edits"] = *std::move(edits);
  if (!drop->empty())
    body["drop"] = *std::move(drop);
  if (!inputs.empty())
    body["inputs"] = std::move(inputs);
  // An index means another item once somebody else has dropped one.
  const bool counts_items = text_member(field(approval, "action"), "type") == "each" &&
                            (body.contains("edits") || body.contains("drop"));
  if (!options.revision.empty())
    body["revision"] = typed_value(options.revision);
  else if (counts_items && integer_member(approval, "revision") > 0)
    return failure{
        exit_code::usage,
        fmt::format("somebody has changed these items, so their numbers may have moved; look at "
                    "them again, and add --revision {}",
                    shown(approval, "revision"))};
  return body;
}

std::string describe_change(const json::value& change) {
  std::string lines;
  for (const auto& edit : elements(change, "edits"))
    lines += fmt::format("\n  {}: {} became {}", shown(edit, "path"),
                         brief_json(field(edit, "from")), brief_json(field(edit, "to")));
  for (const auto& dropped : elements(change, "dropped"))
    lines += fmt::format("\n  dropped [{}] {}", shown(dropped, "index"),
                         brief_json(field(dropped, "item")));
  return lines;
}

std::string describe_progress(const json::value& approval) {
  std::string lines;
  for (const auto& change : elements(approval, "changes"))
    lines += fmt::format("\nChanged by {}:{}", shown(change, "by"), describe_change(change));
  lines += part("\nInputs: ", approval, "inputs") + describe_quorum(approval);
  if (const auto& escalation = field(approval, "escalate"); field(escalation, "escalated") == true)
    lines += part("\nEscalated to ", escalation, "to");
  return lines;
}

std::vector<std::string> ways_to_approve(const json::value& approval) {
  auto plain = shown(approval, "id");
  if (integer_member(approval, "quorum") > 1 || integer_member(approval, "revision") > 0)
    plain += " --revision " + shown(approval, "revision");
  std::string optional_inputs;
  if (const auto* inputs = field(approval, "asks_for").if_object())
    for (const auto& input : *inputs)
      (field(input.value(), "required") == true && field(approval, "inputs").is_null()
           ? plain
           : optional_inputs) +=
          " --input " + shell_word(fmt::format("{}=VALUE", std::string_view{input.key()}));
  std::vector ways{plain};
  if (!optional_inputs.empty())
    ways.push_back(plain + optional_inputs);
  const bool has_items = text_member(field(approval, "action"), "type") == "each";
  for (const auto& place : elements(approval, "edit")) {
    const auto name = to_display(place);
    const auto* item = !has_items ? "" : name.starts_with('[') ? "[N]" : "[N].";
    ways.push_back(
        fmt::format("{} --edit {}", plain, shell_word(fmt::format("{}{}=VALUE", item, name))));
  }
  if (field(approval, "drop") == true)
    ways.push_back(plain + " --drop N");
  return ways;
}

} // namespace reeve::cli
