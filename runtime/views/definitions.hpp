#pragma once

#include "runtime/engine/node.hpp"

/// Automations, models and secrets as the API shows them. Every view is JSON text.
namespace reeve {

enum class detail { summary, whole };

std::string view_automation(row_source& rows, const automation_record& automation, instant now,
                            detail wanted);
std::string view_version(const saved_definition& saved);
std::string view_webhook(const automation_record& automation, const node_context& node);
std::string view_resource(const resource_record& resource);

std::string view_findings(const findings& found);
/// Adds `warnings` to a view, unless they are null.
std::string with_warnings(std::string view, const findings* warnings);

} // namespace reeve
