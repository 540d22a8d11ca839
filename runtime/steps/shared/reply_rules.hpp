#pragma once

#include "runtime/model/connector.hpp"

#include <functional>
#include <span>

namespace reeve {

/// How a step reads the replies to its HTTP calls.
struct reply_rules {
  /// The output is `{status, headers, body}`, and not the body alone.
  bool gives_whole_reply = false;
  std::span<const int> accept; ///< Statuses that are no failure.
  bool wants_file = false;     ///< The body of a success is a file, whatever it holds.
  const pagination* paging = nullptr;
  const http_tool* tool = nullptr;
  /// Gives the tool's arguments, which may limit the number of items.
  std::function<result<json::value>()> arguments;

  [[nodiscard]] json::value output_from(json::value reply) const {
    return gives_whole_reply ? std::move(reply) : std::move(reply.at("body"));
  }
};

} // namespace reeve
