#pragma once

#include "runtime/expression/template.hpp"
#include "runtime/expression/transform.hpp"

#include <optional>
#include <string>
#include <vector>

namespace reeve {

/// A parsed template: text, then each hole with the text that follows it.
struct text_template::parts {
  struct slot {
    path source;
    std::vector<transform> transforms;
    /// As the user wrote it, shortened.
    std::string spelling;
    std::string text_after;
    bool is_expression = false;

    [[nodiscard]] result<found_value> evaluate(const scope& data, std::size_t max_bytes) const;
  };

  std::string prefix;
  std::vector<slot> slots;
  /// Set if the whole template is a quoted literal with filters, whose type `prefix` has lost.
  std::optional<json::value> constant;

  static result<parts> parse(std::string_view source, const expression_taker& take);
};

} // namespace reeve
