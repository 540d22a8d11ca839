#pragma once

// Reads templates and filters, and checks that each path names data that is available at that place
// in the definition.

#include "runtime/definition/field.hpp"
#include "runtime/expression/filter.hpp"
#include "runtime/expression/template.hpp"
#include "runtime/model/script_group.hpp"

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace reeve::reading {

/// The state that another step will be in when the run reaches the place that is being read.
enum class step_standing {
  later,
  open,
  around, ///< The place is in one of its nested lists.
  finished,
  inside_finished_each,
  in_other_branch,
};

using step_standings = std::map<std::string, step_standing, std::less<>>;

enum class secret_use { refused, needs_literal_host, allowed };

/// What a template or an `if` can see. The default is `stimulus` and `trigger` alone.
struct visibility {
  const step_standings* steps = nullptr; ///< Null before a run exists.
  bool in_each = false;
  secret_use secrets = secret_use::refused;
  bool only_secrets = false; ///< In a connector, which belongs to no run.
  /// Gets the expressions that are read. Null where there may be none.
  script_group* scripts = nullptr;
  bool after_failure = false;
  std::string_view items_of; ///< An open step whose `items` are known, as in its own approval.
  bool in_poll = false;      ///< `poll` exists here, and no run does yet.
};

std::optional<text_template> read_text_template(const field& source, const visibility& sees);
/// `trigger.headers` has lower-case names. Respells a template to match, before it is parsed.
void lower_header_names(const field& source);
/// For a template that is already parsed from `source`.
void check_holes(const field& source, const text_template& parsed, const visibility& sees);
/// Null if the field is absent or wrong.
value_template read_value_template(const field& source, const visibility& sees);

/// Refuses a key such as `stimulus.id`, which lacks its braces and so is the same for all.
void refuse_bare_path(const field& key);

enum class key_use { may_be_fixed, must_vary };
/// A template that gives a key, such as that of `once_by`.
value_template read_key_template(const field& source, const visibility& sees, key_use use);

/// Text that may be empty, a number or a flag, as the text of a template that is not yet parsed.
std::optional<std::string> read_scalar_text(const field& source);
std::optional<text_template> parse_template(const field& source, std::string_view text,
                                            const visibility& sees);

/// Leaves its paths unchecked.
std::optional<filter> read_filter(const field& source);
/// An `if` or an `until`. `name` is for its `script_group`.
std::optional<condition> read_condition(const field& source, visibility sees, std::string name);
/// A filter whose paths start at the top of a payload.
std::optional<filter> read_payload_filter(const field& source);
std::optional<path> read_path(const field& source);

} // namespace reeve::reading
