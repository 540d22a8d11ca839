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
inline constexpr resource_kind connector_kind{"connector", "-_"};
inline constexpr resource_kind subscription_kind{"subscription", "-_"};
inline constexpr resource_kind secret_kind{"secret", "-_", true};
inline constexpr resource_kind variable_kind{"variable", "_", true};

/// Whether `name` is legal for that kind. If not, says so at `place`.
bool check_name(const field& place, const resource_kind& kind, std::string_view name);

/// Reads `kind` and `name`, and drops the keys that GET adds. Gives the name.
/// If `expected_name` is not empty, the document's `name` must be that, or absent.
std::string read_identity(object_reader& top, const resource_kind& kind,
                          std::string_view expected_name);

/// Reads a field such as `api_key`. Inline text is hidden, and goes by `name` among the
/// credentials.
credential read_credential(const field& source, const std::string& name);

/// Whether a tool can have that name. If not, says so at `place`.
bool check_tool_name(const field& place, std::string_view name);
/// Reads the name of a connector, and notes the reference to it or to its `tool`.
std::string read_connector_name(const field& source, std::string_view tool = {});
/// Reads `connector` or `connector.tool`, and gives the two names. Nothing if it is wrong.
std::optional<std::pair<std::string, std::string>> read_tool_name(const field& source);
/// Reads a category, and gives it in lower case.
std::string read_category(const field& source);

/// What stands between `http://` or `https://` and the path; nothing for any other start.
std::optional<std::string_view> url_authority(std::string_view url);
/// Refuses a URL, free of templates, that is not http(s) or has no plausible host.
void check_literal_url(const field& place, std::string_view url);
/// A URL without templates, trimmed; empty if it is absent.
std::string read_fixed_url(const field& source);
std::string without_trailing_slashes(std::string url);
/// Where a credential for `url` is sent, for that credential's name.
std::string destination_of(std::string_view url);

} // namespace reeve::reading
