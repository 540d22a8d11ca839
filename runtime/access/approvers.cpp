#include "runtime/access/approvers.hpp"

#include "runtime/base/text.hpp"
#include "runtime/definition/settings.hpp"
#include "runtime/records/stored_text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace reeve {

bool is_among(const member_record& member, const std::vector<std::string>& approvers) {
  const auto admits = [&](std::string_view entry) {
    constexpr std::string_view prefix = "role:";
    if (!entry.starts_with(prefix))
      return equals_ignoring_case(entry, member.email);
    const auto role = named<member_role>(entry.substr(prefix.size()));
    return role && member.role >= *role;
  };
  return member.role >= member_role::member &&
         (approvers.empty() || std::ranges::any_of(approvers, admits));
}

std::set<action_class> classes_of(const approval_record& approval) {
  std::set<action_class> classes{approval.classes.begin(), approval.classes.end()};
  // Release 0.1.0 stored no classes, and no blobs.
  if (!classes.empty() || approval.action.has_blobs())
    return classes;
  if (approval.classed_as)
    classes.insert(*approval.classed_as);
  const auto add = [&](const json::value& action) {
    if (const auto* name = std::ranges::find(action_class_names, text_member(action, "class"));
        name != action_class_names.end())
      classes.insert(static_cast<action_class>(name - action_class_names.begin()));
  };
  const auto action = approval.action.empty() ? json::value{} : stored_json(approval.action.head());
  add(action);
  if (const auto* covered = member(action, "covers"); covered != nullptr && covered->is_array())
    std::ranges::for_each(covered->get_array(), add);
  return classes;
}

std::optional<std::string> why_may_not_decide(const member_record& member,
                                              const approval_record& approval,
                                              const workspace_settings& settings) {
  if (!is_among(member, approval.approvers) &&
      !(approval.is_escalated && is_among(member, approval.terms.escalate_to)))
    return fmt::format("{} is not among this step's `approvers`: {}.", member.email,
                       fmt::join(approval.approvers, ", "));
  for (const auto classed_as : classes_of(approval))
    if (const auto& approvers = settings.approvers.at(static_cast<std::size_t>(classed_as));
        !is_among(member, approvers))
      return fmt::format("{} is not among the workspace's `approvers.{}`: {}.", member.email,
                         name_of(classed_as), fmt::join(approvers, ", "));
  return std::nullopt;
}

} // namespace reeve
