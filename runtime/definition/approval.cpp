// A step's `approval`.

#include "runtime/base/text.hpp"
#include "runtime/definition/sections.hpp"
#include "runtime/definition/source_text.hpp"
#include "runtime/model/step_kind.hpp"

#include <fmt/core.h>

#include <array>

namespace reeve::reading {
namespace {

constexpr std::uint32_t largest_quorum = 100;
constexpr std::array<std::string_view, 4> roles{"viewer", "member", "admin", "owner"};
constexpr std::array<std::string_view, 2> after_no_names{"cancel", "continue"};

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

std::optional<escalation_rule> read_escalation(const field& source, const approval_rule& rule) {
  if (!source)
    return std::nullopt;
  object_reader keys{source};
  const auto after = keys.require("after");
  const auto to = keys.require("to");
  escalation_rule made{after.positive_span().value_or(duration{}), read_approvers(to)};
  if (to && made.to.empty())
    to.refuse("name at least one approver, such as `role:admin`");
  if (rule.expires_after && *rule.expires_after <= made.after)
    after.refuse("the approval expires before that; make this shorter than `expires_after`");
  keys.finish();
  return made;
}

void check_quorum(const field& source, const approval_rule& rule) {
  std::set<std::string> named{rule.approvers.begin(), rule.approvers.end()};
  if (rule.escalation)
    named.insert(rule.escalation->to.begin(), rule.escalation->to.end());
  const auto is_role = [](const std::string& one) { return one.starts_with("role:"); };
  if (!rule.approvers.empty() && std::ranges::none_of(named, is_role) && named.size() < rule.quorum)
    source.refuse(fmt::format(
        "only {} may decide, so {} can never approve; name more `approvers`",
        named.size() == 1 ? "1 person" : fmt::format("{} people", named.size()), rule.quorum));
}

} // namespace

std::vector<std::string> read_approvers(const field& source) {
  std::vector<std::string> approvers;
  for (const auto& approver : source.one_or_many())
    approvers.push_back(read_approver(approver));
  return approvers;
}

std::optional<approval_rule> read_approval(const field& source, visibility sees,
                                           std::string_view step_id) {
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
  rule.scripts.name = fmt::format("{}.message", step_id);
  sees.scripts = &rule.scripts;
  rule.message = read_text_template(keys.get("message"), sees);
  rule.approvers = read_approvers(keys.get("approvers"));
  rule.expires_after = keys.get("expires_after").positive_span();
  for (const auto& element : keys.get("edit").one_or_many())
    if (auto place = read_path(element))
      rule.edit.push_back(*std::move(place));
  rule.may_drop = keys.get("drop").flag().value_or(false);
  rule.inputs = read_inputs(keys.get("inputs"));
  rule.continues_on_reject = keys.get("on_reject").choice(after_no_names) == 1U;
  const auto on_expire = keys.get("on_expire");
  rule.continues_on_expiry = on_expire.choice(after_no_names) == 1U;
  if (on_expire && !rule.expires_after)
    on_expire.warn("this has no effect without `expires_after`");
  rule.escalation = read_escalation(keys.get("escalate"), rule);
  const auto quorum = keys.get("quorum");
  rule.quorum = quorum.count(1, largest_quorum).value_or(1);
  check_quorum(quorum, rule);
  rule.excludes_starter = keys.get("exclude_starter").flag().value_or(false);
  keys.finish();
  return rule;
}

void check_approval_fits(const field& source, const step& made) {
  if (!made.approval)
    return;
  const auto traits = made.kind->traits();
  if (!made.approval->edit.empty() && !traits.takes_edits)
    source.child("edit", nullptr)
        .refuse("this step has nothing to edit; that takes an `action`, `call`, `code`, `each` or "
                "`set`, or an `http` step with `json`, `form` or `multipart`");
  if (made.approval->may_drop && traits.nests != nesting::items)
    source.child("drop", nullptr).refuse("only the items of an `each` can be dropped");
}

} // namespace reeve::reading
