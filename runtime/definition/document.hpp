#pragma once

#include "runtime/base/json.hpp"
#include "runtime/expression/script.hpp"

#include "runtime/model/credential.hpp"
#include "runtime/model/diagnostic.hpp"
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace reeve {

/// One YAML or JSON document, with aliases expanded.
struct document {
  json::value value;
  std::map<std::string, int, std::less<>> lines; ///< By path, as in `diagnostic`.
  credential_texts kept; ///< The credentials that a stored document's hidden values stand for.
  /// A stored document was valid when it was saved, so newer validation rules do not apply to it.
  bool is_stored = false;
  /// By path, the numbers and flags that are written otherwise than `value` would print them.
  std::map<std::string, std::string, std::less<>> spellings;
  /// By path, where the text of each `code` begins, if its lines are those of the document.
  std::map<std::string, int, std::less<>> code_lines;
  json::value variables; ///< The workspace's, for a model's or a connector's URL.

  /// The line of `path`, or of the nearest thing around it that has one.
  [[nodiscard]] int line_of(std::string_view path) const;
};

/// Reads every document of a YAML or JSON text, leaving out empty ones.
result<std::vector<document>, diagnostics> read_documents(std::string_view text);

/// A name that a definition uses and the workspace must supply.
struct reference {
  enum class kind { model, secret, connector, variable };
  kind what = kind::model;
  std::string name;
  std::string path;
  /// A step names this secret, which needs admin rights unless the secret is shared.
  bool by_step = false;
  std::string tool; ///< Of the connector, if one is named.
};

/// A script whose syntax has yet to be checked.
struct written_script {
  script_ptr code;
  std::string path;
  int line = 0;       ///< Of its key.
  int first_line = 0; ///< As in `document::code_lines`, or zero.
};

/// A definition that passed every check.
template <class Definition>
struct checked {
  Definition definition;
  /// The document as it is stored and shown: defaults filled in, read-only keys dropped, and an
  /// inline credential replaced by `hidden_credential`. Reading it again gives the same.
  json::value resolved;
  diagnostics warnings;
  std::vector<reference> references;
  credential_texts credentials; ///< `hidden_credential` where the stored one is to be kept.
  std::map<std::string, std::string> credential_paths; ///< By the same names.
  diagnostics admin_only; ///< What has no effect unless an admin saves it: a lowered `class`.
  std::set<std::string> read_as_text; ///< The paths of the `spellings` that were taken as written.
  std::vector<written_script> scripts;
  bool has_variable_in_url = false;
};

} // namespace reeve
