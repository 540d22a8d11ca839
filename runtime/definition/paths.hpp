#pragma once

#include "runtime/definition/expressions.hpp"

#include <array>

/// Whether a path names data that is available at its place in the definition.
namespace reeve::reading {

inline constexpr std::array<std::string_view, 8> path_roots{
    "stimulus", "trigger", "run", "steps", "item", "index", "secrets", "vars"};
/// Only a poll's read has this one.
inline constexpr std::string_view poll_root = "poll";
inline constexpr std::array<std::string_view, 7> step_fields{
    "output", "status", "error", "approval", "errors", "items", "left_out"};

/// Empty if the path can be read here.
std::string path_fault(const path& wanted, const visibility& sees);
/// Reports that on `source`, with what else is doubtful about the path.
void check_path(const field& source, const path& wanted, const visibility& sees);
/// Notes that the workspace must have the variable, if the path names one.
void refer_to_variable(const field& source, const path& wanted);

} // namespace reeve::reading
