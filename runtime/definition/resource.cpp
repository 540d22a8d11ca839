#include "runtime/definition/resource.hpp"

#include "runtime/base/text.hpp"
#include "runtime/definition/source_text.hpp"
#include "runtime/formats/url.hpp"
#include "runtime/model/step.hpp"

#include <fmt/core.h>

#include <array>

namespace reeve::reading {
namespace {

constexpr std::size_t max_name_length = 64;
constexpr std::size_t max_tool_name_length = 128;

constexpr std::array<std::string_view, 7> added_by_get{
    "id", "version", "created_by", "created_at", "updated_at", "warnings", "fault"};

void read_resource_kind(object_reader& top, const resource_kind& kind) {
  // `reeve apply` takes a document without `kind` for an automation, so only the others need it.
  const bool is_default = kind.name == automation_kind.name;
  const auto given = is_default ? top.get("kind") : top.get_or_fill("kind", json::value(kind.name));
  if (is_default)
    top.drop("kind");
  const auto name = given.text();
  if (name && equals_ignoring_case(*name, kind.name))
    given.value() = kind.name;
  else if (name)
    given.refuse(fmt::format("expected kind `{}` here, but found {}", kind.name, quote(*name)));
}

/// The NAME of a text that is exactly `{{ secrets.NAME }}`, or else empty.
std::string sole_secret(std::string_view text) {
  const auto parsed = text_template::parse(text);
  if (!parsed || !text.starts_with("{{") || text.find("}}") != text.size() - 2)
    return {};
  const auto holes = parsed->holes();
  if (holes.size() != 1 || holes[0].has_filters || holes[0].source.segments.size() != 2 ||
      holes[0].source.name_at(0) != "secrets")
    return {};
  return std::string{holes[0].source.name_at(1)};
}

} // namespace

bool check_name(const field& place, const resource_kind& kind, std::string_view name) {
  // A URL's path cannot carry a name of dots alone.
  if (name.size() <= max_name_length && is_word(name, kind.name_punctuation) &&
      (kind.name_has_capitals || name == to_lower(name)) &&
      name.find_first_not_of('.') != std::string_view::npos)
    return true;
  place.refuse(fmt::format("{} is no legal {} name: use 1 to {} {}letters, digits and `{}`",
                           quote(name), kind.name, max_name_length,
                           kind.name_has_capitals ? "" : "lower-case ", kind.name_punctuation));
  return false;
}

std::string read_identity(object_reader& top, const resource_kind& kind,
                          std::string_view expected_name) {
  read_resource_kind(top, kind);
  for (const auto key : added_by_get)
    top.drop(key);
  top.drop("$schema"); // For editors.

  const auto place = expected_name.empty()
                         ? top.require("name")
                         : top.get_or_fill("name", json::value(to_valid_utf8(expected_name)));
  const auto given = place.text();
  auto name = given.value_or(to_valid_utf8(expected_name));
  if (!expected_name.empty() && given && name != expected_name)
    place.refuse(fmt::format("the document is named {}, but is being saved as {}; make them agree",
                             quote(name), quote(to_valid_utf8(expected_name))));
  else if (given || !expected_name.empty())
    check_name(place, kind, name);
  return name;
}

credential read_credential(const field& source, const std::string& name) {
  const auto given = source.text().value_or("");
  // A block scalar or a paste leaves a line break at the end, which no credential has.
  const auto text = trim(given);
  if (text.empty())
    return {};
  if (text.find("{{") == std::string_view::npos) {
    if (text.find_first_of("\r\n") != std::string_view::npos)
      source.refuse("a credential must be on one line");
    return {.inline_text = source.hide(name, text)};
  }
  auto secret = sole_secret(text);
  if (secret.empty())
    source.refuse("write the credential itself, or exactly \"{{ secrets.NAME }}\" with no filter "
                  "and no other text");
  else if (check_name(source, secret_kind, secret))
    source.refer_to(reference::kind::secret, secret);
  return {.secret_name = std::move(secret)};
}

bool check_tool_name(const field& place, std::string_view name) {
  if (name.size() <= max_tool_name_length && is_word(name, "_-./:"))
    return true;
  place.refuse(fmt::format("{} is no legal tool name: use 1 to {} letters, digits and `_-./:`",
                           quote(name), max_tool_name_length));
  return false;
}

std::string read_connector_name(const field& source, std::string_view tool) {
  const auto name = source.text();
  if (name == sandbox_name)
    source.refuse("`sandbox` is no connector; a `shell` step runs a command there");
  else if (name && check_name(source, connector_kind, *name))
    source.refer_to(reference::kind::connector, *name, tool);
  return name.value_or("");
}

std::optional<std::pair<std::string, std::string>> read_tool_name(const field& source) {
  const auto given = source.text();
  if (!given)
    return std::nullopt;
  const auto dot = given->find('.');
  auto connector = given->substr(0, dot);
  auto tool = dot == std::string::npos ? "" : given->substr(dot + 1);
  if (tool == "*") {
    source.refuse(
        fmt::format("for all of its tools, name the connector alone: {}", quote(connector)));
    return std::nullopt;
  }
  if (!check_name(source, connector_kind, connector) ||
      (dot != std::string::npos && !check_tool_name(source, tool)))
    return std::nullopt;
  return std::pair{std::move(connector), std::move(tool)};
}

std::string read_category(const field& source) {
  return to_lower(trim(source.filled_text().value_or("")));
}

std::optional<std::string_view> url_authority(std::string_view url) {
  for (const std::string_view scheme : {"http://", "https://"}) {
    if (equals_ignoring_case(url.substr(0, scheme.size()), scheme)) {
      url.remove_prefix(scheme.size());
      return url.substr(0, url.find_first_of("/?#"));
    }
  }
  return std::nullopt;
}

void check_literal_url(const field& place, std::string_view url) {
  const auto authority = url_authority(url);
  if (!authority)
    place.refuse("a URL must start with http:// or https://");
  else if (authority->find_first_of(" \t\r\n\\<>\"{}") != std::string_view::npos ||
           !clean_url({url.begin(), authority->end()}))
    place.refuse("this URL has no valid host and port; write it like https://api.example.com/path");
}

std::string read_fixed_url(const field& source) {
  const auto given = source.text();
  if (!given)
    return {};
  const auto url = trim(*given);
  if (url.find("{{") != std::string_view::npos)
    source.refuse("this URL takes no template");
  else
    check_literal_url(source, url);
  return std::string{url};
}

std::string without_trailing_slashes(std::string url) {
  url.erase(url.find_last_not_of('/') + 1);
  return url;
}

std::string destination_of(std::string_view url) {
  const auto clean = clean_url(url);
  return clean ? origin_of(*clean) : "";
}

} // namespace reeve::reading
