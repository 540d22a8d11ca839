#pragma once

#include "runtime/base/json.hpp"

#include <vector>

namespace reeve {

/// Hides secrets wherever they appear.
class masker {
public:
  /// Also hides its usual other spellings: percent-encoded, JSON-escaped and in base64.
  void add(std::string_view secret);
  void add(const masker& more);

  void hide(std::string& text) const;
  void hide(json::value& value) const;

  /// For text that comes in pieces: takes from `pending` what is safe to show, and leaves an end
  /// that could be the start of a secret.
  [[nodiscard]] std::string take_safe(std::string& pending) const;

private:
  void add_spelling(std::string text);
  bool replace(std::string& text) const;

  /// Longest first, so that a secret inside another does not leave the rest of that one showing.
  std::vector<std::string> texts_;
};

} // namespace reeve
