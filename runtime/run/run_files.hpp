#pragma once

#include "runtime/model/file.hpp"
#include "runtime/run/active_step.hpp"

/// The files that a run holds: those that it was given, and those that it has made. It may use no
/// other, and they last as long as it does.
namespace reeve {

/// Reads and writes within the decision, which then leaves the light tier.
file_store files_of(context& ctx);

void hold_files(run_state& run, std::span<const stored_file> files);
/// Gives the value of a new file, whose bytes a call has stored.
json::value hold_new_file(run_state& run, std::string filename, std::string content_type,
                          file_contents contents);
/// The same for bytes at hand. They are sealed if `is_hidden`, if the step is `sensitive`, or if
/// they have a secret in them. Nobody can download a sealed file.
json::value make_file(const active_step& step, std::string filename, std::string content_type,
                      std::string_view bytes, bool is_hidden = false);

/// The file that the value names, with the name and the type that the value gives it. `what` is the
/// key in the definition, for the message.
result<stored_file> find_file(run_state& run, const json::value& value, std::string_view what);
result<stored_file> file_with_id(run_state& run, std::string_view id, std::string_view what);
/// Those anywhere in the value that the run holds, for whoever is given the value.
std::vector<stored_file> held_files_in(run_state& run, const json::value& value);

} // namespace reeve
