#pragma once

#include <set>
#include <string>
#include <string_view>

namespace reeve {

/// What a GraphQL document asks of a service.
struct graphql_outline {
  /// The fields at the top of its operations, and of its fragments, which may stand there.
  std::set<std::string> fields;
  bool mutates = false;

  /// Takes any text. It looks through aliases, and past comments, strings and arguments.
  void add(std::string_view document);
};

} // namespace reeve
