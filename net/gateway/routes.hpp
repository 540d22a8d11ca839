#pragma once

#include "net/gateway/api_call.hpp"

#include <span>

namespace reeve::api {

enum class place {
  worker,
  anywhere,   ///< The handler reads no rows, so with a small body it runs on the server's thread.
  own_choice, ///< The handler begins on a worker, and picks the tier for its body itself.
};

enum class effort {
  light,
  starts_work, ///< Refused while the engine is overloaded, or the disk nearly full.
};

enum class audience { workspace, operators_workspace, server_operator };

struct route {
  std::string_view method;
  std::string_view path;            ///< As in openapi.yaml. `{path}` takes all the rest.
  std::optional<member_role> needs; ///< None for a route that takes no API key.
  void (*handler)(api_call&) = nullptr;
  place runs = place::worker;
  effort does = effort::light;
  audience open_to = audience::workspace;
};

std::span<const route> all_routes();

/// Whether the route honours `?dry_run`.
bool has_dry_run(const route& one);
/// Whether its handler stores the files in a body, and so can take one that `is_streamed`.
bool takes_files(const route& one);
/// Whether it belongs to a form or a chat, so that its problems are pages too.
bool is_for_visitors(const route& one);

/// Fills `names` from the path. Null if there is none.
const route* find_route(const request& incoming, std::vector<std::string>& names);

/// Whether the path begins as some route's does, and so is no page of the web app.
bool is_under_route(const request& incoming);

/// 404 or 405, for a request that has no route.
[[noreturn]] void refuse_route(const request& incoming);

} // namespace reeve::api
