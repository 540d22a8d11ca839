#include "runtime/api/approvals.hpp"

#include "runtime/access/approvers.hpp"
#include "runtime/api/runs.hpp"
#include "runtime/base/object_writer.hpp"
#include "runtime/definition/settings.hpp"

namespace reeve {

std::string view_approval_under(row_source& rows, const workspace_settings& settings,
                                const approval_id& id, const approval_record& approval,
                                const run_record& run) {
  json::array classes;
  json::object approvers;
  for (const auto classed_as : classes_of(approval)) {
    classes.emplace_back(name_of(classed_as));
    if (const auto& named = settings.approvers.at(static_cast<std::size_t>(classed_as));
        !named.empty())
      approvers[name_of(classed_as)] = json::array(named.begin(), named.end());
  }
  json::array excluded;
  for (const auto number : approval.terms.excluded)
    excluded.emplace_back(to_string(numbered::member, run.workspace, number));
  return object_writer{view_approval(rows, id, approval, run)}
      .raw("classes", to_json(classes))
      .raw("excluded", to_json(excluded))
      .raw("workspace_approvers", to_json(approvers))
      .finish();
}

} // namespace reeve
