#include "runtime/connectors/graphql.hpp"

#include <re2/re2.h>

#include <vector>

namespace reeve {
namespace {

/// Names, with a directive's `@`, and the marks that shape a selection; nothing within brackets.
std::vector<std::string_view> tokens_of(std::string_view document) {
  static const RE2 token{R"((?s)#[^\r\n]*|"""(?:\\"""|.)*?"""|"(?:[^"\\]|\\.)*"|)"
                         R"((@?[A-Za-z_]\w*|\.\.\.|[{}():]))",
                         RE2::Latin1};
  std::vector<std::string_view> tokens;
  std::size_t brackets = 0;
  re2::StringPiece rest{document.data(), document.size()};
  for (re2::StringPiece found; RE2::FindAndConsume(&rest, token, &found);) {
    if (found == "(")
      ++brackets;
    else if (found == ")" && brackets > 0)
      --brackets;
    else if (brackets == 0 && !found.empty())
      tokens.emplace_back(found.data(), found.size());
  }
  return tokens;
}

} // namespace

void graphql_outline::add(std::string_view document) {
  const auto tokens = tokens_of(document);
  std::vector<bool> at_top; // For each open brace.
  bool after_field = false;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const auto token = tokens[at];
    const auto next = at + 1 < tokens.size() ? tokens[at + 1] : "";
    if (token == "{") {
      at_top.push_back(at_top.empty() || (at_top.back() && !after_field));
      after_field = false;
    } else if (at_top.empty()) {
      mutates = mutates || token == "mutation";
    } else if (token == "}") {
      at_top.pop_back();
    } else if (token == "...") {
      // Skips the name of the fragment, or `on` and the type.
      at += next == "on" ? 2 : (next == "{" ? 0 : 1);
      after_field = false;
    } else if (token != ":" && next != ":" && !token.starts_with('@')) {
      after_field = true;
      if (at_top.back())
        fields.emplace(token);
    }
  }
}

} // namespace reeve
