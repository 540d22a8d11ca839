#pragma once

#include "runtime/connectors/tools.hpp"
#include "runtime/kernel/node.hpp"

/// Automations and resources as the API shows them. Every view is JSON text.
namespace reeve {

enum class detail { summary, whole };

std::string view_automation(row_source& rows, const automation_record& automation,
                            std::string_view fault, instant now, detail wanted);
std::string view_version(const saved_definition& saved);
std::string view_webhook(const automation_record& automation, const node_context& node);
/// The same for `type: mcp`, which has no secret URL.
std::string view_mcp_endpoint(const automation_record& automation, const node_context& node);
std::string view_resource(const resource_record& resource, std::string_view fault,
                          const node_context& node, const member_record& reader);
std::string view_tool(const tool_facts& tool);
std::string view_trust(const trust_record& trust, const automation_version& version,
                       const autonomy_rules& floor);

std::string view_diagnostics(const diagnostics& found);
/// Adds `warnings` to a view, unless they are null.
std::string with_warnings(std::string view, const diagnostics* warnings);

} // namespace reeve
