#pragma once

#include "runtime/model/call.hpp"
#include "runtime/run/active_step.hpp"

/// Files that a step gives to a command, a tool or the Library, and those that come back.
namespace reeve {

/// As `find_file`. If the file is hidden, so is the step's output from now on.
result<stored_file> file_to_send(const active_step& step, const json::value& value,
                                 std::string_view what);

/// Sets the request's `secrecy`, and puts the files that its body names in their places. One that
/// is the whole body is read into it if it `must_be_seen`, since a service may take its text for
/// arguments.
std::optional<fault> attach_files(const active_step& step, http_request& request,
                                  bool must_be_seen);

file_secrecy secrecy_of(const active_step& step);

/// Gives the value of a file that the step's call has stored, named as the end of `path` is.
json::value hold_brought_file(const active_step& step, std::string_view path,
                              const written_contents& written);

} // namespace reeve
