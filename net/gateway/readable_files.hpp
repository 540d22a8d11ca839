#pragma once

#include "net/gateway/api_call.hpp"

/// Which files a member may download, or give to a run. These read rows, and may read whole files.
namespace reeve::api {

/// A file of a run that the caller may read. Refuses the request if it would show them a secret.
std::optional<stored_file> find_readable_file(const api_call& call, std::string_view id);

/// The files that the value names. Refuses the request unless each is `known`, readable, or an
/// upload of the caller's own.
std::vector<stored_file> find_given_files(const api_call& call, const json::value& value,
                                          std::span<const stored_file> known = {});

} // namespace reeve::api
