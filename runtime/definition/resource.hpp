#pragma once

// What automations, models, secrets and any other kind of resource have in common.

#include "runtime/definition/field.hpp"

#include <string>
#include <string_view>

namespace reeve::reading {

struct resource_kind {
  std::string_view name;
  std::string_view name_punctuation; ///< Allowed in a name, beside letters and digits.
  bool name_has_capitals = false;
};

inline constexpr resource_kind automation_kind{"automation", "-"};
inline constexpr resource_kind model_kind{"model", "-_."};
inline constexpr resource_kind secret_kind{"secret", "-_", true};

/// Whether `name` is legal for that kind. If not, says so at `place`.
bool check_name(const field& place, const resource_kind& kind, std::string_view name);

/// Reads `kind` and `name`, and drops the keys that GET adds. Gives the name.
/// If `expected_name` is not empty, the document's `name` must be that, or absent.
std::string read_identity(object_reader& top, const resource_kind& kind,
                          std::string_view expected_name);

/// Reads a field such as `api_key`, and hides inline text in the resolved form.
credential read_credential(const field& source);

/// What stands between `http://` or `https://` and the path; nothing for any other start.
std::optional<std::string_view> url_authority(std::string_view url);
/// Refuses a URL, free of templates, that is not http(s) or has no plausible host.
void check_literal_url(const field& place, std::string_view url);

} // namespace reeve::reading
