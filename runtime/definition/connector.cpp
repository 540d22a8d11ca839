#include "runtime/definition/connector.hpp"

#include "runtime/base/headers.hpp"
#include "runtime/base/text.hpp"
#include "runtime/definition/connector_types.hpp"
#include "runtime/definition/expressions.hpp"
#include "runtime/definition/http_tool.hpp"
#include "runtime/definition/request_parts.hpp"
#include "runtime/definition/resource.hpp"
#include "runtime/definition/sender.hpp"
#include "runtime/definition/variable.hpp"
#include "runtime/formats/url.hpp"
#include "runtime/model/step.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <vector>

namespace reeve {
namespace {

using namespace reading;

constexpr std::string_view usual_sender = "standard_webhooks";
constexpr visibility secrets_alone{.secrets = secret_use::allowed, .only_secrets = true};

/// Whether the text holds nothing of a credential itself, as in `Bearer {{ secrets.KEY }}`.
bool only_names_secrets(const std::string& text) {
  static const RE2 form{R"((?:(?i:bearer|basic|token|bot|key|api-?key) +)?)"
                        R"((?:\{\{\s*secrets\b[^{}]*\}\}[\s:]*)*)"};
  return RE2::FullMatch(text, form);
}

/// Judges by the name, such as `MAPS_KEY`, and by the text, which may be a scheme with a token or a
/// URL with a password.
bool looks_like_credential(std::string_view name, const std::string& text) {
  static const RE2 by_name{R"((?i)(?:^|[_-])(?:key|pat|pass)$)"};
  static const RE2 by_text{R"((?i)^(?:bearer|basic) |://[^/@\s]*:[^/@\s{}]+@)"};
  return looks_secret(name) || RE2::PartialMatch(std::string{name}, by_name) ||
         RE2::PartialMatch(text, by_text) || text == hidden_credential;
}

/// A header's or a variable's value, which is hidden as `credential_name` if it looks secret.
text_template read_credential_field(std::string_view name, const field& source, std::string text,
                                    const std::string& credential_name) {
  if (looks_like_credential(name, text) && !only_names_secrets(text))
    text = source.hide(credential_name, text);
  return parse_template(source, text, secrets_alone).value_or(text_template{});
}

std::string read_service_url(const field& source) {
  auto url = read_url_with_variables(source);
  if (url_authority(url).value_or("").find('@') != std::string_view::npos)
    source.refuse("a URL here takes no user name or password; use `token` or `headers`");
  return url;
}

std::string read_connector_url(const field& source) {
  auto url = read_service_url(source);
  if (url.find_first_of("?#") != std::string::npos)
    source.refuse("paths are added to this URL, so it can have no `?` or `#`");
  return without_trailing_slashes(std::move(url));
}

std::string usual_git_url(std::string base_url) {
  constexpr std::string_view enterprise_path = "/api/v3";
  if (destination_of(base_url) == "https://api.github.com:443")
    return "https://github.com";
  if (base_url.ends_with(enterprise_path))
    base_url.resize(base_url.size() - enterprise_path.size());
  return base_url;
}

void read_authentication(object_reader& top, connector_definition& connector) {
  const auto destination = destination_of(connector.base_url);
  const auto for_git = connector.git_url.empty() ? "" : " and " + destination_of(connector.git_url);
  connector.token = read_credential(top.get("token"), "token for " + destination + for_git);
  for (const auto& [name, header] : header_members(top.get("headers"))) {
    if (connector.token.given() && equals_ignoring_case(name, connector.token_header))
      header.refuse("`token` is sent as this header; keep one of the two");
    std::erase_if(connector.headers, [wanted = name](const auto& usual) {
      return equals_ignoring_case(usual.first, wanted);
    });
    connector.headers.emplace_back(
        name, read_credential_field(name, header, read_header_text(header).value_or(""),
                                    fmt::format("header {} for {}", to_lower(name), destination)));
  }
}

void read_http_service(object_reader& top, connector_definition& connector) {
  const auto url = connector.base_url.empty()
                       ? top.require("base_url")
                       : top.get_or_fill("base_url", json::string_view{connector.base_url});
  if (url)
    connector.base_url = read_connector_url(url);
  if (connector.capabilities.git_host) {
    // The default is not stored, because it would go stale when `base_url` is edited.
    const auto git = top.get("git_url");
    connector.git_url = git ? read_connector_url(git) : usual_git_url(connector.base_url);
  }
  read_authentication(top, connector);
  read_http_tools(top, connector);
  top.misplaced("git_url", "needs `type: github`");
  for (const std::string_view key : {"command", "url", "env", "classes", "trust_annotations"})
    top.misplaced(key, "needs `type: mcp`");
}

void read_process(object_reader& top, const field& command, connector_definition& connector) {
  if (!command.value().is_array() || command.value().get_array().empty())
    command.refuse("write the program and each argument as a list, as in `[server, --flag]`");
  else
    for (const auto& word : command.elements())
      connector.command.push_back(word.text().value_or(""));
  const auto destination = to_json(command.value());
  if (destination.find("{{ secrets.") != std::string::npos ||
      destination.find("{{secrets.") != std::string::npos)
    command.refuse("a command takes no templates; pass a secret through `env`");
  connector.unconfined = top.get("unconfined").flag().value_or(false);
  for (const auto& [name, variable] : environment_members(top.get("env")))
    connector.environment.emplace_back(
        name, read_credential_field(name, variable, read_scalar_text(variable).value_or(""),
                                    fmt::format("env {} for {}", name, destination)));
}

void read_mcp_server(object_reader& top, connector_definition& connector) {
  const auto command = top.get("command");
  const auto url = top.get("url");
  if (static_cast<bool>(command) == static_cast<bool>(url))
    top.whole().refuse("an MCP connector takes exactly one of `command` and `url`");
  if (command)
    read_process(top, command, connector);
  connector.base_url = read_service_url(url);
  if (url)
    read_authentication(top, connector);
  for (const auto& [name, value] : query_parameters(connector.base_url))
    if (looks_like_credential(name, value))
      url.warn(fmt::format("{} looks like a credential, and anyone who can read the connector can "
                           "see its URL; use `token` or `headers` if the server takes them",
                           quote(name)));
  for (const auto& [pattern, classed_as] : top.get("classes").members())
    connector.classes.emplace_back(pattern,
                                   classed_as.choice_or(action_class_names, action_class::write));
  connector.trust_annotations = top.get("trust_annotations").flag().value_or(false);
  for (const std::string_view key : {"env", "unconfined"})
    top.misplaced(key, "needs `command`");
  for (const std::string_view key : {"headers", "token"})
    top.misplaced(key, "needs `url`; a command takes `env`");
  top.misplaced("base_url", "is called `url` in an MCP connector");
  top.misplaced("tools", "come from the MCP server itself; `classes` says what they may do");
}

void read_event_signing(object_reader& top, connector_definition& connector) {
  const auto secret = top.get("signing_secret");
  connector.signing_secret = read_credential(secret, "signing_secret");
  const bool listens = connector.signing_secret.given();
  if (listens && connector.sender.empty())
    connector.sender = usual_sender;
  const auto sender =
      listens ? top.get_or_fill("sender", json::string_view{connector.sender}) : top.get("sender");
  if (const auto chosen = sender.choice(sender_names()))
    connector.sender = sender_names()[*chosen];
  connector.settings = read_sender_settings(top, connector.sender);
}

void read_used_by(const field& source, connector_definition& connector) {
  if (!source)
    return;
  auto& names = connector.used_by.emplace();
  for (const auto& entry : source.one_or_many())
    if (const auto name = entry.text(); name && check_name(entry, automation_kind, *name))
      names.push_back(*name);
}

/// Null if the type is unknown, which it reports.
const connector_type* read_connector_type(object_reader& top) {
  const auto types = connector_types();
  std::vector<std::string_view> type_names;
  for (const auto& type : types)
    type_names.emplace_back(type.name);
  const auto source = top.get_or_fill("type", json::value(type_names.front()));
  const auto chosen = source ? source.choice(type_names) : 0;
  return chosen ? &types[*chosen] : nullptr;
}

} // namespace

void read_connector_settings(object_reader& top, connector_definition& connector) {
  top.get("description").text();
  const auto category = connector.category.empty()
                            ? top.get("category")
                            : top.get_or_fill("category", json::string_view{connector.category});
  if (category)
    connector.category = read_category(category);
  if (connector.is_mcp)
    read_mcp_server(top, connector);
  else
    read_http_service(top, connector);
  read_event_signing(top, connector);
  read_used_by(top.get("used_by"), connector);
}

result<checked<connector_definition>, diagnostics> read_connector(const document& source,
                                                                  std::string_view name) {
  review found{source};
  object_reader top{found.root()};
  auto own_name = read_identity(top, connector_kind, name);
  if (own_name == sandbox_name)
    found.add_fault("name", "`sandbox` stands for the run's sandbox; choose another name");
  const auto* type = read_connector_type(top);
  auto connector = type != nullptr ? type->defaults : connector_definition{};
  connector.name = std::move(own_name);
  // Which keys are right depends on the type, so without one there is no more to say.
  if (type != nullptr) {
    read_connector_settings(top, connector);
    top.drop("events_url");
    top.finish();
  }
  return std::move(found).conclude(std::move(connector));
}

} // namespace reeve
