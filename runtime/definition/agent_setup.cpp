#include "runtime/definition/agent_setup.hpp"

#include "runtime/definition/resource.hpp"

namespace reeve::reading {

std::vector<tool_grant> read_tool_grants(const field& source) {
  std::vector<tool_grant> grants;
  for (const auto& entry : source.one_or_many()) {
    if (is_text(entry.value()) && entry.value().get_string().starts_with(automation_tools)) {
      auto name = to_display(entry.value()).substr(automation_tools.size());
      if (check_name(entry, automation_kind, name))
        grants.push_back({std::string{automation_tools}, std::move(name)});
      continue;
    }
    const auto names = read_tool_name(entry);
    if (!names)
      continue;
    const auto& [connector, tool] = *names;
    if (connector != sandbox_name)
      entry.refer_to(reference::kind::connector, connector, tool);
    else if (!tool.empty())
      entry.refuse("the sandbox is given whole; write `sandbox`");
    grants.push_back({connector, tool});
  }
  return grants;
}

std::string read_model_name(object_reader& keys) {
  constexpr std::string_view usual = "default";
  const auto source = keys.get_or_fill("model", json::value(usual));
  auto name = source.text().value_or(std::string{usual});
  if (check_name(source, model_kind, name))
    source.refer_to(reference::kind::model, name);
  return name;
}

} // namespace reeve::reading
