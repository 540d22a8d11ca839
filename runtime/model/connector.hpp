#pragma once

#include "runtime/base/money.hpp"
#include "runtime/formats/schema.hpp"
#include "runtime/model/action_class.hpp"
#include "runtime/model/credential.hpp"
#include "runtime/model/request_template.hpp"
#include "runtime/model/sender.hpp"

namespace reeve {

/// A tool's path cut at its braces: text, then each argument's name with the text that follows it.
/// So the names are at the odd positions.
std::vector<std::string_view> path_pieces(std::string_view path);
/// Each name once, in order.
std::vector<std::string_view> path_arguments(std::string_view path);

struct http_tool {
  std::string name;
  std::string description;
  std::string method; ///< Upper case.
  std::string path;   ///< With `{name}` for each argument that goes there.
  /// If given, the body is `{query, variables}` with this query, and the arguments as variables.
  std::string graphql;
  request_encoding encoding = request_encoding::json;
  action_class classed_as = action_class::read;
  bool idempotent = false;
  money cost = 0;
  std::optional<json_schema> input_schema;
  std::optional<pagination> paginate;
  std::optional<filter> fail_if; ///< A test of the reply's body.
  /// A test of the reply's body that says the service broke down, so a write may have happened.
  std::optional<filter> in_doubt_if;
  std::vector<std::string> mrkdwn; ///< The arguments that hold Slack's markup.
};

/// Templates here see only `secrets`.
using credential_fields = std::vector<std::pair<std::string, text_template>>;

/// What Reeve does with a ready-made connector, besides calling its tools.
struct connector_capabilities {
  bool git_host = false;  ///< A sandbox can clone from it, with its token.
  bool slack_app = false; ///< It posts notifications, and its events bring clicks on their buttons.
  bool get_or_post = false; ///< The service does the same for a GET as for a POST.
};

struct connector_definition {
  std::string name;
  bool is_mcp = false; ///< Otherwise its tools are HTTP requests.
  connector_capabilities capabilities;
  std::string category;
  /// If given, only these automations may call it, on versions that an admin saved.
  std::optional<std::vector<std::string>> used_by;
  /// Without a trailing slash. For MCP it is `url` as given, or empty with a `command`.
  std::string base_url;
  credential_fields headers;
  credential token;
  std::string token_header = "Authorization";
  std::string token_prefix = "Bearer "; ///< Stands before the token in that header.

  /// The tools of a ready-made type come from its data file, and are not in the resolved form.
  std::vector<http_tool> tools;
  /// The defaults for tools that set none. They are already applied to `tools`.
  request_encoding encoding = request_encoding::json;
  std::optional<filter> fail_if;
  std::optional<filter> in_doubt_if;
  std::vector<std::string> mrkdwn;
  std::string git_url; ///< Of a git host: what `/owner/repository.git` is added to.

  std::string sender; ///< Whose signatures its events carry: one of `sender_names`.
  credential signing_secret;
  sender_settings settings;

  std::vector<std::string> command;
  credential_fields environment;                             ///< `env`
  std::vector<std::pair<std::string, action_class>> classes; ///< By pattern with `*`.
  bool trust_annotations = false;
  bool unconfined = false; ///< Its `command` can reach all that the server's user can.

  [[nodiscard]] const http_tool* find_tool(std::string_view tool) const;
};

} // namespace reeve
