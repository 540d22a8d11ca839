#include "runtime/views/approvals.hpp"

#include "runtime/views/object_writer.hpp"
#include "runtime/views/runs.hpp"
#include "runtime/workspace/approvers.hpp"
#include "runtime/workspace/settings.hpp"

namespace reeve {

std::string view_approval_under(const workspace_settings& settings, const approval_id& id,
                                const approval_record& approval, const run_record& run) {
  json::array classes;
  json::object approvers;
  for (const auto harm : classes_of(approval)) {
    classes.emplace_back(name_of(harm));
    if (const auto& named = settings.approvers.at(static_cast<std::size_t>(harm)); !named.empty())
      approvers[name_of(harm)] = json::array(named.begin(), named.end());
  }
  return object_writer{view_approval(id, approval, run)}
      .raw("classes", to_json(classes))
      .raw("workspace_approvers", to_json(approvers))
      .finish();
}

} // namespace reeve
