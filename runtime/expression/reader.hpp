#pragma once

#include "runtime/expression/path.hpp"

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace reeve {

struct time_chain;

/// Reads the pieces that paths, filters and templates are made of. Blanks before a piece are
/// skipped. The first fault is kept and the rest of the text dropped, so a parser checks only once.
class expression_reader {
public:
  explicit expression_reader(std::string_view text) : rest_(text) {}

  /// What has not been read, without the blanks before it.
  std::string_view rest();
  /// The next piece, shortened and in backticks, or "the end": for messages.
  std::string describe_next();
  bool at_string();

  bool take(std::string_view symbol);
  /// Takes a whole word in any letter case, unless it is the start of a dotted path.
  bool take_word(std::string_view word);
  /// Takes everything before the first of `stops`, and trims it.
  std::string_view take_until(std::string_view stops);
  /// Takes `symbol`, or fails.
  void expect(std::string_view symbol);

  /// Empty if there is no name here.
  std::string_view read_name();
  std::string read_string();
  path read_path();
  /// JSON, except that strings may have single quotes and keys need none.
  json::value read_literal();

  void fail(std::string message);
  [[nodiscard]] const std::optional<fault>& failure() const { return failure_; }

  /// What the time filters of the template that is being read share. The first of them makes it.
  std::shared_ptr<time_chain>& times() { return times_; }

private:
  std::string_view take_name_here();
  path::segment read_subscript();
  json::value read_nested(std::size_t depth);
  json::value read_list(std::size_t depth);
  json::value read_object(std::size_t depth);
  json::value read_number();
  void refuse_as_literal();

  std::string_view rest_;
  std::optional<fault> failure_;
  std::shared_ptr<time_chain> times_;
};

/// How many leading bytes of `text` make a name: letters, digits, `_`, `-` and non-ASCII.
std::size_t name_length(std::string_view text);

} // namespace reeve
