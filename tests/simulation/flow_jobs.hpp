#pragma once

#include <map>
#include <string>

/// The definitions that compute, branch, call each other and remember. The auditor relies on how
/// they name things:
/// - A child's title is its caller's, a hyphen, and a word that tells the caller's calls apart.
/// - A step whose id begins with `count` adds one to the key of that name, or appends to it.
/// - A key of `once_by` is the deed of its item.
namespace reeve::simulation {

/// Those that people start.
const std::map<std::string, std::string_view>& flow_definitions();
/// Those that only other runs start. They have no guardrail, and as a rule ample caps, so that what
/// stops them comes from a caller.
const std::map<std::string, std::string_view>& called_definitions();

} // namespace reeve::simulation
