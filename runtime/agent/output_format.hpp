#pragma once

#include "runtime/base/json.hpp"

namespace reeve {

/// `text`, trimmed, or what is inside it if it is one code fence, unlabelled or labelled `json`.
std::string_view without_code_fence(std::string_view text);

/// The object or array that `text` holds, bare or alone in a code fence.
std::optional<json::value> json_in_text(std::string_view text);

/// The same, or else the object or list in the one code fence that a model put among its words.
std::optional<json::value> json_in_answer(std::string_view text);

struct formatted_output {
  std::string_view format; ///< `json`, `markdown` or `plainText`.
  json::value value;
};

/// Names a run's output by its shape. Text that `json_in_text` can read becomes that value.
formatted_output format_output(json::value output);

} // namespace reeve
