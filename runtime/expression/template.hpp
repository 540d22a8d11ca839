#pragma once

#include "runtime/expression/replacement.hpp"

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace reeve {

/// Says whether a path already has the value that it will have when the template is rendered.
using path_test = std::function<bool(const path&)>;

/// Is given the JavaScript of each `{{= }}`, in order, and says at which path its result will be.
using expression_taker = std::function<path(std::string_view)>;

/// Text with `{{ PATH | filter }}` holes. What fills a hole is never expanded again, and a missing
/// path is a fault that names it. Rendering past `limits::body_bytes` is a fault too.
/// Immutable, cheap to copy and safe on any thread. The default is the empty text.
class text_template {
public:
  /// One `{{ }}` of the template.
  struct hole {
    path source;
    bool has_filters = false;
    bool has_default = false;
    bool is_expression = false;
  };

  /// Without `take`, an expression is a fault.
  static result<text_template> parse(std::string_view source, const expression_taker& take = {});

  /// A template that is one hole keeps that value's type; any other gives text.
  [[nodiscard]] result<json::value> render_value(const scope& data) const;
  [[nodiscard]] result<std::string> render_text(const scope& data) const;
  /// Like `render_text`, with each hole's text passed through `wrap`.
  [[nodiscard]] result<std::string>
  render_wrapped(const scope& data, const std::function<std::string(std::string_view)>& wrap) const;
  /// Holes are percent-encoded, but `path` keeps slashes, and a hole that opens the URL is its
  /// base. Data can never climb the path with `..`.
  [[nodiscard]] result<std::string> render_url(const scope& data) const;

  /// For a preview: a hole that cannot be filled yet becomes text, as it was written.
  [[nodiscard]] text_template with_known_holes(const scope& data, const path_test& is_known) const;

  [[nodiscard]] std::vector<hole> holes() const;
  /// The text before the first hole; all of it if there is none.
  [[nodiscard]] std::string_view literal_prefix() const;

  struct parts;

private:
  std::shared_ptr<const parts> parts_;
};

/// One `{{ }}` with its value, and where it stands in its text.
struct filled_hole {
  const json::value* value = nullptr;
  std::string_view spelling;
  std::string_view last_filter; ///< Empty if it has none.
  std::string_view text_before; ///< From the hole before it.
  std::string_view text_after;  ///< Up to the next hole.
  bool is_first = false;
  bool is_last = false;
};

/// Gives the value that replaces a hole. It is called once for each hole, in order.
using hole_rewriter = std::function<result<json::value>(const filled_hole&)>;

/// Any JSON in which each string value is a `text_template`. The default is null.
class value_template {
public:
  static result<value_template> parse(const json::value& source, const expression_taker& take = {});
  /// Gives the value at that path.
  static value_template of(path source);
  /// Makes these changes to each value that it renders.
  [[nodiscard]] value_template with(std::vector<replacement> changes) const;
  [[nodiscard]] result<json::value> render(const scope& data) const;
  [[nodiscard]] result<json::value> render(const scope& data, const hole_rewriter& rewrite) const;
  /// As in `text_template`.
  [[nodiscard]] value_template with_known_holes(const scope& data, const path_test& is_known) const;
  /// The path whose value it gives unchanged, or null if it does anything else.
  [[nodiscard]] const path* only_path() const;

  struct node;

private:
  std::shared_ptr<const node> root_;
  std::shared_ptr<const std::vector<replacement>> changes_; ///< Null if there are none.
};

} // namespace reeve
