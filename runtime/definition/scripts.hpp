#pragma once

#include "runtime/definition/expressions.hpp"
#include "runtime/model/script_job.hpp"

/// JavaScript in a definition: what it may read at its place, and whether it compiles.
namespace reeve {

namespace reading {

/// Checks the script, adds it to the group in `sees`, and gives the path of its result.
path read_script(const field& source, script::form written_as, std::string_view text,
                 const visibility& sees);

/// Calls `read_script` for each `{{= }}` of a template. `source` and `sees` must outlive it.
expression_taker taker_of_expressions(const field& source, const visibility& sees);

} // namespace reading

/// Only a script engine can tell whether these compile, so the reader leaves that to its caller.
script_job job_to_check(const std::vector<written_script>& scripts);
diagnostics syntax_faults(const std::vector<written_script>& scripts,
                          const std::vector<script_result>& results);

} // namespace reeve
