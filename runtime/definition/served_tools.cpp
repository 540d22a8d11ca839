#include "runtime/definition/served_tools.hpp"

#include "runtime/definition/agent_setup.hpp"
#include "runtime/definition/callers.hpp"

#include <algorithm>

namespace reeve::reading {
namespace {

std::vector<tool_grant> read_served_grants(const field& source) {
  auto grants = read_tool_grants(source);
  if (std::ranges::count(grants, sandbox_name, &tool_grant::connector) > 0)
    source.refuse("each call is a run with a directory of its own, so `sandbox` cannot be served; "
                  "put the command in an automation, and list `automation:NAME`");
  return grants;
}

} // namespace

mcp_stimulus read_mcp_stimulus(object_reader& keys) {
  mcp_stimulus served{.tools = read_served_grants(keys.get("tools"))};
  served.respond_within = read_respond_within(keys, served.respond_within);
  served.dedupe_window =
      keys.get_or_fill("dedupe_window", "24h").positive_span().value_or(served.dedupe_window);
  return served;
}

step read_served_tools(object_reader& top, mcp_stimulus& served, const step_table& kinds,
                       step_standings& standings) {
  if (const auto outer = top.get("tools"); outer && !served.tools.empty())
    outer.refuse("`tools` is also given under `stimulus`; keep that one");
  else if (outer)
    served.tools = read_served_grants(outer);
  if (served.tools.empty())
    top.get_unlisted("stimulus")
        .refuse("`type: mcp` needs `tools`: connectors, single tools, or `automation:NAME`");
  for (const std::string_view key : {"steps", "prompt", "model", "output", "debounce"})
    if (const auto given = top.get_unlisted(key))
      given.refuse("with `type: mcp` each run is one call of a tool; put this in another "
                   "automation, and list that in `tools` as `automation:NAME`");
  standings.insert_or_assign(std::string{served_tool_step_id}, step_standing::finished);
  return {.id = std::string{served_tool_step_id}, .kind = kinds.make_served_tool(served.tools)};
}

} // namespace reeve::reading
